; CHECK-NOT: alloca
; CHECK-COUNT-40: load volatile
; CHECK-NOT: br
; CHECK: ret void
define void @__dcompute_kernel(ptr %in, ptr %out, i64 %chosen) {
entry:
  %array = alloca [40 x i32]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %value = load volatile i32, ptr %in
  %place = getelementptr i32, ptr %array, i64 %i
  store i32 %value, ptr %place
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, 40
  br i1 %again, label %loop, label %done
done:
  %wanted = getelementptr i32, ptr %array, i64 7
  %found = load i32, ptr %wanted
  store i32 %found, ptr %out
  ret void
}
