; CHECK: fsub float %x, 3.0
; CHECK-NOT: @fmodf
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, float %x, ptr %out) {
  %remainder = frem float %x, 3.0
  store float %remainder, ptr %out
  ret void
}

define float @fmodf(float %x, float %y) {
  %difference = fsub float %x, %y
  ret float %difference
}
