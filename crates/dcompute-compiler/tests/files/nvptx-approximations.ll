; CHECK: call float @llvm.nvvm.div.approx.ftz.f(float %x, float %y)
; CHECK: call float @llvm.nvvm.sqrt.approx.ftz.f(
; CHECK: %exact = fdiv float
declare float @llvm.sqrt.f32(float)

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, float %x, float %y, ptr %out) {
  %quotient = fdiv afn float %x, %y
  %root = call afn float @llvm.sqrt.f32(float %quotient)
  %exact = fdiv float %root, %y
  store float %exact, ptr %out
  ret void
}
