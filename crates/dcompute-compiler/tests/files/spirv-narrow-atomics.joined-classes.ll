; Both arrays may be behind the loaded pointer once the byte's address is an integer.
; CHECK-NOT: cmpxchg {{.*}}, i32
; CHECK: cmpxchg {{.*}}, i64
; CHECK-NOT: cmpxchg {{.*}}, i32
@bytes = internal addrspace(3) global [8 x i8] undef, align 8
@wide = internal addrspace(3) global [8 x i8] undef, align 8
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr addrspace(1) %slot, i64 %index) {
  %generic = addrspacecast ptr addrspace(3) @wide to ptr
  store ptr %generic, ptr addrspace(1) %slot
  %loaded = load ptr, ptr addrspace(1) %slot
  %whole = atomicrmw add ptr %loaded, i64 1 monotonic
  %byte = getelementptr i8, ptr addrspace(3) @bytes, i64 %index
  %narrow = atomicrmw add ptr addrspace(3) %byte, i8 1 monotonic
  ret void
}
