; The inner loop's count follows from the outer loop's counter: 0 + 1 + ... + 11 iterations.
; CHECK-COUNT-66: load volatile
; CHECK-NOT: br
; CHECK: ret void
define void @__dcompute_kernel(ptr %in, ptr %out) {
entry:
  %array = alloca [12 x i32]
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %next_i, %latch ]
  %is_empty = icmp eq i64 %i, 0
  br i1 %is_empty, label %latch, label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %next_j, %inner ]
  %value = load volatile i32, ptr %in
  %place = getelementptr i32, ptr %array, i64 %j
  store i32 %value, ptr %place
  %next_j = add i64 %j, 1
  %more = icmp ne i64 %next_j, %i
  br i1 %more, label %inner, label %latch
latch:
  %next_i = add i64 %i, 1
  %again = icmp ult i64 %next_i, 12
  br i1 %again, label %outer, label %done
done:
  %found = load i32, ptr %array
  store i32 %found, ptr %out
  ret void
}
