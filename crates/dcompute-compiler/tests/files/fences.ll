; CHECK: fence {{.*}}release
; CHECK-NEXT: atomicrmw xchg {{.*}} monotonic
; CHECK-NEXT: load atomic {{.*}} monotonic
; CHECK-NEXT: fence {{.*}}acquire
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr addrspace(1) %flag) {
  %old = atomicrmw xchg ptr addrspace(1) %flag, i32 1 release
  %new = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  ret void
}
