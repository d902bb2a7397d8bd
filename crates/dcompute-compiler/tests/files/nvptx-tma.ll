; Two stages are set up before the kernel's own code, and waited for at both exits. Only the input gets a map.
; PARAMETERS: Layout Slice Layout TileMut
; CHECK: define void @__dcompute_kernel(i1 %{{.*}}, ptr byval([128 x i8]) align 64 %
; CHECK: asm "mov.b64 $0, example_param_1; cvta.param.u64 $0, $0;"
; CHECK: mbarrier.init{{.*}}add.u32 at, at, 24
; CHECK: call void @__dcompute_barrier()
; CHECK: call void @use(
; CHECK: mbarrier.try_wait
; CHECK-NEXT: ret void
; CHECK: mbarrier.try_wait
; CHECK-NEXT: ret void
@__dcompute_stage_signals = internal addrspace(3) global [48 x i8] undef, align 8
declare ptr @__dcompute_tensor_maps()
declare void @use(ptr)

define void @__dcompute_kernel(i1 %panics) {
  %maps = call ptr @__dcompute_tensor_maps()
  call void @use(ptr %maps)
  br i1 %panics, label %early, label %late
early:
  ret void
late:
  ret void
}
