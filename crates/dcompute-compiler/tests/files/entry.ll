; PARAMETERS: Slice Value
; CHECK: @__dcompute_kernel(ptr byval([56 x i8]) align 8 %0, ptr addrspace(1) noundef nonnull align 4 %1, i64 %2, ptr byval([4 x i8]) align 4 %3)
; CHECK: [[ARRAY:%.*]] = alloca [32 x i8]
; CHECK: store i64 %2
; CHECK: store ptr %3
; CHECK: call void @__dcompute_entry(ptr [[ARRAY]])
define void @__dcompute_entry(ptr %arguments) {
  ret void
}
