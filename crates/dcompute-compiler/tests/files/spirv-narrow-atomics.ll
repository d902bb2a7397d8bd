; CHECK-NOT: atomicrmw add {{.*}} i8
; CHECK: cmpxchg {{.*}}, i32
; CHECK: atomicrmw add ptr addrspace(1) %word, i32 1
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr addrspace(1) %byte, ptr addrspace(1) %word) {
  %narrow = atomicrmw add ptr addrspace(1) %byte, i8 1 monotonic
  %whole = atomicrmw add ptr addrspace(1) %word, i32 1 monotonic
  ret void
}
