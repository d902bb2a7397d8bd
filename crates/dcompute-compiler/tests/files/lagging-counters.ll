; `%other` starts two steps behind, so it is no such variable.
; CHECK: %this = phi i64 [ 0, %entry ], [ [[AHEAD:%.*]], %loop ]
; CHECK: %other = phi i64 [ -1, %entry ], [ [[AHEAD]], %loop ]
; CHECK: [[AHEAD]] = add i64 %this, 1
; CHECK: icmp ult i64 [[AHEAD]], %end
define void @__dcompute_kernel(ptr %out, i64 %end) {
entry:
  br label %loop
loop:
  %ahead = phi i64 [ 1, %entry ], [ %next, %loop ]
  %this = phi i64 [ 0, %entry ], [ %ahead, %loop ]
  %other = phi i64 [ -1, %entry ], [ %ahead, %loop ]
  store volatile i64 %this, ptr %out
  store volatile i64 %other, ptr %out
  %next = add i64 %ahead, 1
  %again = icmp ult i64 %ahead, %end
  br i1 %again, label %loop, label %done
done:
  ret void
}
