; CHECK: loop:
; CHECK: [[ADDRESS:%.*]] = phi i64 {{.*}}[ %start, %entry ]
; CHECK-NOT: mul
; CHECK: call void @access(i64 [[ADDRESS]])
; CHECK: add i64 [[ADDRESS]], %stride
declare void @access(i64)

define void @__dcompute_kernel(i64 %start, i64 %stride) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %offset = mul i64 %i, %stride
  %address = add i64 %start, %offset
  call void @access(i64 %address)
  %next = add i64 %i, 1
  %again = icmp ne i64 %next, 1000
  br i1 %again, label %loop, label %done
done:
  ret void
}
