; A subnormal does not go through the driver's conversion.
; CHECK: [[NORMAL:%.*]] = call float @vk.unpack_half
; CHECK: [[SMALL:%.*]] = fmul float
; CHECK: select i1 {{.*}}, float [[SMALL]], float [[NORMAL]]
declare float @__dcompute_widen_f16(i16)

define float @widen(i16 %bits) {
  %float = call float @__dcompute_widen_f16(i16 %bits)
  ret float %float
}
