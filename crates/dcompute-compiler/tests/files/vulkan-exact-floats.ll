; CHECK: fcmp oeq float %x, 0
; CHECK: call float @__divsf3(float %{{.*}}, float 3.0
; CHECK: call double @sqrt(double %{{[0-9]+}})
; CHECK: fmul float
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, float %x, double %y) {
  %quotient = fdiv float %x, 3.0
  %root = call double @llvm.sqrt.f64(double %y)
  %product = fmul float %x, %x
  ret void
}
