; CHECK: asm sideeffect "pmevent 0;"
; CHECK-NEXT: atomicrmw fadd
; CHECK-NEXT: atomicrmw add {{.*}} i32
; CHECK-NEXT: asm sideeffect "pmevent 0;"
; CHECK-NEXT: atomicrmw add {{.*}} i64
; CHECK-NEXT: atomicrmw add ptr addrspace(1)
@sums = internal addrspace(3) global [8 x i8] undef, align 8

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr addrspace(1) %total, i1 %again) {
entry:
  br label %loop
loop:
  %a = atomicrmw fadd ptr addrspace(3) @sums, float 8.0 monotonic
  %b = atomicrmw add ptr addrspace(3) @sums, i32 1 monotonic
  %c = atomicrmw add ptr addrspace(3) @sums, i64 1 monotonic
  %d = atomicrmw add ptr addrspace(1) %total, i64 1 monotonic
  br i1 %again, label %loop, label %done
done:
  ret void
}
