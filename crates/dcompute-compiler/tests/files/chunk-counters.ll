; CHECK: [[ROUNDS:%.*]] = udiv i64
; CHECK: [[LEFT:%.*]] = phi i64 [ [[ROUNDS]], %entry ], [ [[NEXT:%.*]], %loop ]
; CHECK: [[NEXT]] = sub i64 [[LEFT]], 1
; CHECK: [[AGAIN:%.*]] = icmp ne i64 [[NEXT]], 0
; CHECK: br i1 [[AGAIN]]
define void @__dcompute_kernel(i64 %whole, i64 %size) {
entry:
  br label %loop
loop:
  %length = phi i64 [ %whole, %entry ], [ %rest, %loop ]
  %rest = sub nuw i64 %length, %size
  %again = icmp ule i64 %size, %rest
  br i1 %again, label %loop, label %done
done:
  ret void
}
