; CHECK-NOT: {{fdiv float|call float @llvm.sqrt}}
; CHECK: call afn float @llvm.sqrt.f32
; CHECK-NOT: {{fdiv float|call float @llvm.sqrt}}
; CHECK: %fast = fdiv afn float
; CHECK: fdiv double
; CHECK: call double @llvm.sqrt.f64
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, float %x, double %y) {
  %quotient = fdiv float %x, 3.0
  %root = call float @llvm.sqrt.f32(float %x)
  %fast = fdiv afn float %x, 3.0
  %wide_quotient = fdiv double %y, 3.0
  %wide_root = call double @llvm.sqrt.f64(double %y)
  ret void
}
