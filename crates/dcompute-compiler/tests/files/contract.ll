; CHECK: fmul contract float
; CHECK: fadd contract float
; CHECK: fdiv float
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, float %x) {
  %product = fmul float %x, %x
  %sum = fadd float %product, %x
  %quotient = fdiv float %sum, %x
  ret void
}
