; With a constant end the step is a choice, and the second test must stay.
; CHECK: %i = phi i32 [ %start, %entry ], [ [[NEXT:%.*]], %loop ]
; CHECK: [[NEXT]] = add i32 %i, 1
; CHECK: icmp sle i32 [[NEXT]], 2
define void @__dcompute_kernel(ptr %out, i32 %start) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %out
  %last = icmp eq i32 %i, 2
  %more = add nsw i32 %i, 1
  %next = select i1 %last, i32 2, i32 %more
  %past = icmp sgt i32 %next, 2
  %ends = select i1 %last, i1 true, i1 %past
  br i1 %ends, label %done, label %loop
done:
  ret void
}
