; PASSES: spirv-copy-values spirv-intrinsics
; Promoting the local turns its `nonnull` load into an `assume`.
; CHECK: define
; CHECK-NOT: call void @llvm.assume
; CHECK: store i32 1
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header) {
  %local = alloca ptr
  %unknown = load ptr, ptr addrspace(1) null
  store ptr %unknown, ptr %local
  %known = load ptr, ptr %local, !nonnull !{}, !noundef !{}
  store i32 1, ptr %known
  ret void
}
