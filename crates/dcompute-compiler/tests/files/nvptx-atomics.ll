; CHECK: atomicrmw add ptr addrspace(1) %counter, i32 1 syncscope("device") monotonic
; CHECK-NOT: atomicrmw
; CHECK: add i32 {{.*}}, 2
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr addrspace(1) %counter) {
  %local = alloca i32
  %shared = atomicrmw add ptr addrspace(1) %counter, i32 1 monotonic
  %private = atomicrmw add ptr %local, i32 2 monotonic
  ret void
}
