; Only a pointer that may be either is tested.
; CHECK: lshr i64 {{.*}}, 56
; CHECK-DAG: call void @vk.store.private.32(
; CHECK-DAG: call void @vk.store.global.32(
; CHECK-NOT: shared
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr addrspace(1) %output, i1 %test) {
  %local = alloca i32
  %global = addrspacecast ptr addrspace(1) %output to ptr
  %either = select i1 %test, ptr %local, ptr %global
  store i32 1, ptr %either
  ret void
}
