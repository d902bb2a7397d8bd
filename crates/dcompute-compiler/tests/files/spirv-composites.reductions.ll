; The operands are constants, so the expansions fold to their results.
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr %out) {
  ; CHECK: store i16 1,
  %add = call i16 @llvm.vector.reduce.add(<2 x i16> <i16 6, i16 -5>)
  store i16 %add, ptr %out
  ; CHECK: store i16 -30,
  %mul = call i16 @llvm.vector.reduce.mul(<2 x i16> <i16 6, i16 -5>)
  store i16 %mul, ptr %out
  ; CHECK: store i16 -5,
  %smin = call i16 @llvm.vector.reduce.smin(<2 x i16> <i16 6, i16 -5>)
  store i16 %smin, ptr %out
  ; CHECK: store i16 6,
  %smax = call i16 @llvm.vector.reduce.smax(<2 x i16> <i16 6, i16 -5>)
  store i16 %smax, ptr %out
  ; CHECK: store i16 6,
  %umin = call i16 @llvm.vector.reduce.umin(<2 x i16> <i16 6, i16 -5>)
  store i16 %umin, ptr %out
  ; CHECK: store i16 -5,
  %umax = call i16 @llvm.vector.reduce.umax(<2 x i16> <i16 6, i16 -5>)
  store i16 %umax, ptr %out
  ; CHECK: store i16 2,
  %and = call i16 @llvm.vector.reduce.and(<2 x i16> <i16 6, i16 -5>)
  store i16 %and, ptr %out
  ; CHECK: store i16 -1,
  %or = call i16 @llvm.vector.reduce.or(<2 x i16> <i16 6, i16 -5>)
  store i16 %or, ptr %out
  ; CHECK: store i16 -3,
  %xor = call i16 @llvm.vector.reduce.xor(<2 x i16> <i16 6, i16 -5>)
  store i16 %xor, ptr %out
  ; CHECK: store float 5.500000e+00,
  %fadd = call float @llvm.vector.reduce.fadd(float 0.5, <2 x float> <float 6.0, float -1.0>)
  store float %fadd, ptr %out
  ; CHECK: store float -3.000000e+00,
  %fmul = call float @llvm.vector.reduce.fmul(float 0.5, <2 x float> <float 6.0, float -1.0>)
  store float %fmul, ptr %out
  ; CHECK: @vk.min(float 6.000000e+00, float -1.000000e+00)
  %fmin = call float @llvm.vector.reduce.fmin(<2 x float> <float 6.0, float -1.0>)
  store float %fmin, ptr %out
  ; CHECK: @vk.max(float 6.000000e+00, float -1.000000e+00)
  %fmax = call float @llvm.vector.reduce.fmax(<2 x float> <float 6.0, float -1.0>)
  store float %fmax, ptr %out
  ; CHECK: store float -1.000000e+00,
  %fminimum = call float @llvm.vector.reduce.fminimum(<2 x float> <float 6.0, float -1.0>)
  store float %fminimum, ptr %out
  ; CHECK: store float 6.000000e+00,
  %fmaximum = call float @llvm.vector.reduce.fmaximum(<2 x float> <float 6.0, float -1.0>)
  store float %fmaximum, ptr %out
  ret void
}
