; With an atomic, another thread's store may become visible.
; PARAMETERS: Slice Global
; CHECK: ptr addrspace(1) noalias readonly %input, i64 %inputs, ptr addrspace(1) %output
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr addrspace(1) %input, i64 %inputs, ptr addrspace(1) %output, i64 %outputs) {
  %flag = load atomic i32, ptr addrspace(1) %output acquire, align 4
  ret void
}
