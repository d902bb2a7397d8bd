; Arithmetic stays in 16 bits. A bare conversion keeps the payload of a NaN.
; CHECK-LABEL: define i16 @add
; CHECK-NOT: select
; CHECK: fadd half
; CHECK-NOT: select
; CHECK-LABEL: define i16 @narrow
; CHECK: fptrunc float %x to bfloat
; CHECK: select
; CHECK-LABEL: define i32 @pair
; CHECK: [[LOW:%.*]] = insertelement <2 x float> {{.*}} %x, i32 0
; CHECK: [[BOTH:%.*]] = insertelement <2 x float> [[LOW]], float %y, i32 1
; CHECK: fptrunc <2 x float> [[BOTH]] to <2 x bfloat>
declare float @__dcompute_widen_f16(i16)
declare i16 @__dcompute_narrow_to_f16(float)
declare i16 @__dcompute_narrow_to_bf16(float)

define i16 @add(i16 %a, i16 %b) {
  %x = call float @__dcompute_widen_f16(i16 %a)
  %y = call float @__dcompute_widen_f16(i16 %b)
  %sum = fadd float %x, %y
  %half = call i16 @__dcompute_narrow_to_f16(float %sum)
  ret i16 %half
}

define i16 @narrow(float %x) {
  %half = call i16 @__dcompute_narrow_to_bf16(float %x)
  ret i16 %half
}

define i32 @pair(float %x, float %y) {
  %low = fptrunc float %x to bfloat
  %high = fptrunc float %y to bfloat
  %low.bits = bitcast bfloat %low to i16
  %high.bits = bitcast bfloat %high to i16
  %low.word = zext i16 %low.bits to i32
  %high.word = zext i16 %high.bits to i32
  %shifted = shl i32 %high.word, 16
  %word = or i32 %shifted, %low.word
  ret i32 %word
}
