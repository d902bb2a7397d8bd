; A loop that may skip its barrier stays reducible, and so needs none of LLVM's guard blocks.
; PASSES: placeholders vulkan-barriers spirv-reducible
; CHECK-NOT: irr.guard
; CHECK: call void @work(
; CHECK-NOT: irr.guard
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
