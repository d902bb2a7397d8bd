; CHECK: %operand = fneg float %y
; CHECK: store float
; CHECK-NOT: fneg float %x
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, float %x, float %y, ptr %out) {
  %operand = fneg float %y
  %product = fmul float %operand, %y
  store float %product, ptr %out
  %stored = fneg float %x
  store float %stored, ptr %out
  ret void
}
