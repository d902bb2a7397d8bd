; Arithmetic stays in 16 bits. A bare conversion keeps the payload of a NaN.
; CHECK-LABEL: define i16 @add
; CHECK-NOT: select
; CHECK: fadd half
; CHECK-NOT: select
; CHECK-LABEL: define i16 @narrow
; CHECK: fptrunc float %x to bfloat
; CHECK: select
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
