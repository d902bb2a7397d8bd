; CHECK: call range(i32 0, 64) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
; CHECK: call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
declare i32 @__dcompute_local_id(i32)
declare void @__dcompute_barrier()

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header) {
  %x = call i32 @__dcompute_local_id(i32 0)
  call void @__dcompute_barrier()
  ret void
}
