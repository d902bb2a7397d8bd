; A loop that may skip its barrier is suspended at its end too, so that no cycle has two entries.
; PASSES: intrinsics vulkan-barriers
; CHECK: call void @work(
; CHECK-NOT: br i1
; CHECK: br label %[[DISPATCH:[0-9]+]]
; CHECK: {{^}}[[DISPATCH]]:
; CHECK: switch i32
; CHECK-NEXT: i32 1, label
; CHECK-NEXT: i32 2, label
declare void @__dcompute_barrier()
declare i1 @test()
declare void @work(i32)

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header) {
start:
  br label %loop
loop:
  %round = phi i32 [ 0, %start ], [ %next, %end ]
  %waits = call i1 @test()
  br i1 %waits, label %wait, label %end
wait:
  call void @__dcompute_barrier()
  br label %end
end:
  call void @work(i32 %round)
  %next = add i32 %round, 1
  %again = call i1 @test()
  br i1 %again, label %loop, label %leave
leave:
  ret void
}
