; Every index could be constant, but the kernel would become huge.
; CHECK: alloca
; CHECK: load volatile
; CHECK-NOT: load volatile
define void @__dcompute_kernel(ptr %in, ptr %out) {
entry:
  %array = alloca [4 x i32]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %value = load volatile i32, ptr %in
  %index = and i64 %i, 3
  %place = getelementptr i32, ptr %array, i64 %index
  store i32 %value, ptr %place
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, 10000
  br i1 %again, label %loop, label %done
done:
  %found = load i32, ptr %array
  store i32 %found, ptr %out
  ret void
}
