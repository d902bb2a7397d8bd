; LLVM's back end would abort on it.
; CHECK: error: a call of `llvm.exp10.f32` is not supported
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, float %x) {
  %power = call float @llvm.exp10.f32(float %x)
  ret void
}
