; CHECK: fence acq_rel
; CHECK-NEXT: atomicrmw add ptr addrspace(1) {{.*}}, i32 1 monotonic
; CHECK-NEXT: fence acq_rel
; CHECK-NEXT: fence release
; CHECK-NEXT: ret void
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header) {
  fence seq_cst
  fence release
  ret void
}
