; Only an operand that may be subnormal needs the longer form.
; CHECK: asm "rsqrt.approx.ftz.f32
; CHECK: call float @llvm.nvvm.rsqrt.approx.f(float %may_cancel)
; CHECK: call float @llvm.nvvm.rsqrt.approx.f(float %square)
declare float @__dcompute_rsqrt(float)

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, float %x, float %y, ptr %out) {
  %square = fmul float %x, %x
  %softened = fadd float %square, 0.25
  %may_cancel = fadd float %y, 0.25
  %first = call float @__dcompute_rsqrt(float %softened)
  %second = call float @__dcompute_rsqrt(float %may_cancel)
  %third = call float @__dcompute_rsqrt(float %square)
  store volatile float %first, ptr %out
  store volatile float %second, ptr %out
  store volatile float %third, ptr %out
  ret void
}
