; The optimiser has left two parts of tiles that are only copied to each other.
; PARAMETERS: TileMut
; CHECK-NOT: alloca
; CHECK-NOT: call void @llvm.memcpy
define void @__dcompute_kernel(i1 %again) {
entry:
  %one = alloca [892 x i8]
  %other = alloca [892 x i8]
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(ptr %one)
  call void @llvm.memcpy.p0.p0.i64(ptr %one, ptr %other, i64 892, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %other, ptr %one, i64 892, i1 false)
  call void @llvm.lifetime.end.p0(ptr %one)
  br i1 %again, label %loop, label %end
end:
  ret void
}
