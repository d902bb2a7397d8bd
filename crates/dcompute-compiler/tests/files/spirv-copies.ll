; CHECK: load i64, ptr
; CHECK: store i64
; CHECK-NOT: call void @llvm.mem
; CHECK: store i8 7
; CHECK-NOT: call void @llvm.mem
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr %to, ptr %from, i64 %length) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %to, ptr align 8 %from, i64 16, i1 false)
  call void @llvm.memset.p0.i64(ptr %to, i8 7, i64 %length, i1 false)
  ret void
}
