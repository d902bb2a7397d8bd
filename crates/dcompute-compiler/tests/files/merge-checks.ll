; One test guards all three stores. If it fails, those before the failing check still happen.
; PASSES: report-panics merge-checks
; CHECK: store i32 1
; CHECK-NOT: br i1
; CHECK: store i32 2
; CHECK-NOT: br i1
; CHECK: store i32 3
; CHECK: store i32 1
; CHECK: br i1
; CHECK: store i32 2
declare void @__dcompute_panic(i32, ptr, i64, i64, i64, i64) noreturn

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr %out, i64 %length, i64 %a, i64 %b, i64 %c) {
  %fits1 = icmp ult i64 %a, %length
  br i1 %fits1, label %store1, label %panic1
store1:
  %place1 = getelementptr i32, ptr %out, i64 %a
  store i32 1, ptr %place1
  %fits2 = icmp ult i64 %b, %length
  br i1 %fits2, label %store2, label %panic2
store2:
  %place2 = getelementptr i32, ptr %out, i64 %b
  store i32 2, ptr %place2
  %fits3 = icmp ult i64 %c, %length
  br i1 %fits3, label %store3, label %panic3
store3:
  %place3 = getelementptr i32, ptr %out, i64 %c
  store i32 3, ptr %place3
  ret void
panic1:
  call void @__dcompute_panic(i32 1, ptr null, i64 0, i64 0, i64 0, i64 0)
  unreachable
panic2:
  call void @__dcompute_panic(i32 2, ptr null, i64 0, i64 0, i64 0, i64 0)
  unreachable
panic3:
  call void @__dcompute_panic(i32 3, ptr null, i64 0, i64 0, i64 0, i64 0)
  unreachable
}
