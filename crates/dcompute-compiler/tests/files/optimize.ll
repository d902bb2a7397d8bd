; Locals become values, but floats keep their order.
; CHECK-NOT: alloca
; CHECK: [[SUM:%.*]] = fadd float %x, %y
; CHECK: fsub float [[SUM]], %x
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, float %x, float %y, ptr %out) {
  %local = alloca float
  %sum = fadd float %x, %y
  store float %sum, ptr %local
  %again = load float, ptr %local
  %difference = fsub float %again, %x
  store float %difference, ptr %out
  ret void
}
