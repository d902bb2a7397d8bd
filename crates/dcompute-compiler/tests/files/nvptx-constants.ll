; PARAMETERS: Constant Constant
; CHECK: @__dcompute_constant_1 = {{.*}}addrspace(4) externally_initialized global [32768 x i8]
; CHECK: load i32, ptr addrspacecast (ptr addrspace(4) @__dcompute_constant_1 to ptr)
define i32 @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr %first, i64 %length, ptr %second, i64 %count) {
  %value = load i32, ptr %second
  ret i32 %value
}
