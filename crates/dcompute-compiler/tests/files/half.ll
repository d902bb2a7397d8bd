; CHECK-LABEL: define i16 @narrow
; CHECK-NOT: fallback
; CHECK: call i32 @__dcompute_narrow_to_half(float %x)
declare i16 @_RNvNtNtCs1_4half8binary164arch19f32_to_f16_fallback(float)

define i16 @narrow(float %x) {
  %half = call i16 @_RNvNtNtCs1_4half8binary164arch19f32_to_f16_fallback(float %x)
  ret i16 %half
}
