; CHECK-NOT: call
; CHECK: br i1 %again, {{.*}} !llvm.loop
; CHECK: !{!"llvm.loop.unroll.count", i32 3}
declare void @__dcompute_unroll(i32)

define void @__dcompute_kernel(i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @__dcompute_unroll(i32 3)
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  ret void
}
