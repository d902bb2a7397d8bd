; The header takes 14 words.
; PARAMETERS: Global
; CHECK: @vk.push_constant(i32 14)
; CHECK: @vk.push_constant(i32 15)
; CHECK: [[ADDRESS:%.*]] = inttoptr i64
; CHECK-NOT: @vk.push_constant(i32 16)
; CHECK: store i32 1, ptr addrspace(1) [[ADDRESS]]
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr addrspace(1) %output, i64 %length) {
  store i32 1, ptr addrspace(1) %output
  ret void
}
