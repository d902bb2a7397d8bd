; Each zero is another function of the report's address.
; CHECK: and i64 {{.*}}, 3
; CHECK: xor i64 {{.*}}, 1
; CHECK-NOT: call
declare i64 @__dcompute_opaque_zero()

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr %out) {
  %first = call i64 @__dcompute_opaque_zero()
  store i64 %first, ptr %out
  %second = call i64 @__dcompute_opaque_zero()
  store i64 %second, ptr %out
  ret void
}
