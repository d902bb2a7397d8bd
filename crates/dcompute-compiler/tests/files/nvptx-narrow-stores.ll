; PASSES:
; TARGET: nvptx64
; CHECK: add.rn.f64 [[SUM:%rd[0-9]+]]
; CHECK: cvt.u32.u64 %low0, [[SUM]]; st.global.b32 [{{%rd[0-9]+}}], %low0;
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, double %x, ptr addrspace(1) %out) {
  %sum = fadd double %x, 1.0
  store double %sum, ptr addrspace(1) %out, align 4
  ret void
}
