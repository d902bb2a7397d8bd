; CHECK: %shifted = sub i64 %{{[0-9]+}}, %x
; CHECK: %plain = sub i64 0, %x
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, i64 %x) {
  %shifted = sub i64 0, %x
  %low = trunc i64 %shifted to i32
  %quotient = ashr i32 %low, 9
  %plain = sub i64 0, %x
  %amount = lshr i64 %x, %plain
  ret void
}
