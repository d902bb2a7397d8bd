; CHECK: call float @vk.fma.32(float %x, float %y, float %z)
; CHECK: %exact = fmul float
; CHECK: fadd float %exact
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, float %x, float %y, float %z, ptr %out) {
  %product = fmul contract float %x, %y
  %fused = fadd contract float %product, %z
  %exact = fmul float %x, %z
  %sum = fadd float %exact, %fused
  store float %sum, ptr %out
  ret void
}
