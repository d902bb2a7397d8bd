; CHECK: call i1 @vk.fuses()
; CHECK: call float @__dcompute_rsqrt(
; CHECK-COUNT-3: call float @vk.fma.32
; CHECK: br i1
; CHECK-NOT: {{double|fdiv}}
; CHECK: phi float
; CHECK-NEXT: br
; CHECK: phi float
; CHECK: call double @vk.fma.64
; CHECK: call double @sqrt(double %{{[0-9]+}})
; CHECK: [[FLOOR:%.*]] = call float @vk.round_floor.32(float %x)
; CHECK: call float @llvm.copysign.f32(float [[FLOOR]], float %x)
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, float %x, float %y, double %wide) {
  %quotient = fdiv float %x, %y
  %root = call double @llvm.sqrt.f64(double %wide)
  %floor = call float @llvm.floor.f32(float %x)
  ret void
}
