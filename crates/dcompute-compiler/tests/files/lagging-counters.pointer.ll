; CHECK: %this = phi ptr [ %start, %entry ], [ [[AHEAD:%.*]], %loop ]
; CHECK: [[AHEAD]] = getelementptr inbounds i8, ptr %this, i64 16
; CHECK: icmp eq ptr [[AHEAD]], %end
define void @__dcompute_kernel(ptr %start, ptr %end) {
entry:
  %second = getelementptr inbounds i8, ptr %start, i64 16
  br label %loop
loop:
  %cursor = phi ptr [ %second, %entry ], [ %next, %loop ]
  %this = phi ptr [ %start, %entry ], [ %cursor, %loop ]
  store i32 7, ptr %this
  %is_last = icmp eq ptr %cursor, %end
  %step = select i1 %is_last, i64 0, i64 16
  %next = getelementptr inbounds i8, ptr %cursor, i64 %step
  br i1 %is_last, label %done, label %loop
done:
  ret void
}
