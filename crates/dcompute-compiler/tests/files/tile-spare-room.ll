; Two locals that are only copied to each other go. One that is copied out stays.
; PARAMETERS: TileMut
; CHECK: %kept = alloca
; CHECK-NOT: alloca
; CHECK-COUNT-2: call void @llvm.memcpy
; CHECK-NOT: call void @llvm.memcpy
define void @__dcompute_kernel(ptr %buffer, i1 %again) {
entry:
  %kept = alloca [512 x i8]
  %one = alloca [512 x i8]
  %other = alloca [512 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %kept, ptr %buffer, i64 512, i1 false)
  br label %loop
loop:
  call void @llvm.memcpy.p0.p0.i64(ptr %one, ptr %other, i64 512, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %other, ptr %one, i64 512, i1 false)
  br i1 %again, label %loop, label %end
end:
  call void @llvm.memcpy.p0.p0.i64(ptr %buffer, ptr %kept, i64 512, i1 false)
  ret void
}
