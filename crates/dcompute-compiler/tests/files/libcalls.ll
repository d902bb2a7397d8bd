; CHECK: call float @fmodf(float %x, float 3.0
; CHECK: call i128 @__udivti3(i128 %wide, i128 10)
; CHECK: call i128 @__fixsfti(float %x)
; CHECK: udiv i64
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, float %x, i128 %wide, i64 %word) {
  %remainder = frem float %x, 3.0
  %quotient = udiv i128 %wide, 10
  %whole = fptosi float %x to i128
  %native = udiv i64 %word, 10
  ret void
}
