; CHECK: alloca [1024 x i8], align 16
; CHECK: store i128 0, {{.*}} align 16
; CHECK-COUNT-2: load i128
; CHECK-NOT: call void
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define void @__dcompute_kernel(ptr %out) {
  %array = alloca [1024 x i8], align 4
  call void @llvm.memset.p0.i64(ptr align 4 %array, i8 0, i64 1024, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %out, ptr align 4 %array, i64 32, i1 false)
  ret void
}
