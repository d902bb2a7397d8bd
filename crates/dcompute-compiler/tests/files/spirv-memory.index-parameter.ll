; An integer parameter that indexes shared memory does not make the pointer a global one.
; CHECK-NOT: vk.store.global
; CHECK: call void @vk.store.shared.32
; CHECK-NOT: vk.store.global
@array = internal addrspace(3) global [64 x i8] undef, align 4

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, i64 %index) {
  %element = getelementptr i32, ptr addrspacecast (ptr addrspace(3) @array to ptr), i64 %index
  store i32 1, ptr %element
  ret void
}
