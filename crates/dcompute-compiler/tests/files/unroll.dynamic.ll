; The array must stay in memory anyway, and the loop is long, so it stays too.
; CHECK: alloca
; CHECK: load volatile
; CHECK-NOT: load volatile
define void @__dcompute_kernel(ptr %in, ptr %out, i64 %chosen) {
entry:
  %array = alloca [200 x i32]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %value = load volatile i32, ptr %in
  %index = urem i64 %i, 200
  %place = getelementptr i32, ptr %array, i64 %index
  store i32 %value, ptr %place
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, 1000
  br i1 %again, label %loop, label %done
done:
  %wanted = getelementptr i32, ptr %array, i64 %chosen
  %found = load i32, ptr %wanted
  store i32 %found, ptr %out
  ret void
}
