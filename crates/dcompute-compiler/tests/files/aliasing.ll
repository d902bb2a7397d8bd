; PARAMETERS: Slice Global
; CHECK: ptr addrspace(1) noalias readonly %input, i64 %inputs, ptr addrspace(1) noalias %output
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr addrspace(1) %input, i64 %inputs, ptr addrspace(1) %output, i64 %outputs) {
  ret void
}
