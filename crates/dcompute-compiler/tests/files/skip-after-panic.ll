; The first load does not wait for the record, and the store does.
; CHECK: [[SERIAL:%.*]] = load i32, ptr addrspace(1)
; CHECK: [[VALUE:%.*]] = load float
; CHECK: icmp eq i32 [[SERIAL]], 0
; CHECK: br i1
; CHECK: store float [[VALUE]]
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr addrspace(1) %input, i64 %inputs, ptr addrspace(1) %output, i64 %outputs) {
  %value = load float, ptr addrspace(1) %input
  store float %value, ptr addrspace(1) %output
  ret void
}
