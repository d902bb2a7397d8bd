; The first step depends on a condition, which holds wherever the loop is entered.
; CHECK: %this = phi i64 [ [[AHEAD:%[0-9]+]], %loop ], [ %start,
; CHECK: [[AHEAD]] = add i64 %this, 1
; CHECK: icmp ult i64 [[AHEAD]], %end
define void @__dcompute_kernel(ptr %out, i64 %start, i64 %end) {
entry:
  %has_any = icmp ult i64 %start, %end
  %step = zext i1 %has_any to i64
  %second = add i64 %start, %step
  br i1 %has_any, label %loop, label %done
loop:
  %ahead = phi i64 [ %second, %entry ], [ %next, %loop ]
  %this = phi i64 [ %start, %entry ], [ %ahead, %loop ]
  store volatile i64 %this, ptr %out
  %next = add i64 %ahead, 1
  %again = icmp ult i64 %ahead, %end
  br i1 %again, label %loop, label %done
done:
  ret void
}
