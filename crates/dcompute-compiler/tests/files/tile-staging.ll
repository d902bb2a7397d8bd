; The second place does not fit, so the scratch memory is used. That leaves the first three stages, not four.
; PARAMETERS: TileMut
; CHECK-DAG: global [61440 x i8]
; CHECK-DAG: @__dcompute_stage_signals = {{.*}} global [72 x i8]
; CHECK-DAG: global [20000 x i8]
; CHECK: call void @use(ptr {{.*}}, i32 3)
; CHECK: call void @use(ptr {{.*}}, i32 0)
declare void @__dcompute_tile_start(i64)
declare ptr @__dcompute_tile_staging(i64, i32, i32, i1)
declare ptr @__dcompute_tile_scratch(i64)
declare void @use(ptr, i32)

define void @__dcompute_kernel() {
  call void @__dcompute_tile_start(i64 0)
  %first = call ptr @__dcompute_tile_staging(i64 20480, i32 2, i32 4, i1 true)
  %start = load ptr, ptr %first
  %field = getelementptr i8, ptr %first, i64 8
  %stages = load i32, ptr %field
  call void @use(ptr %start, i32 %stages)
  %signals.field = getelementptr i8, ptr %first, i64 24
  %signals = load ptr, ptr %signals.field
  call void @use(ptr %signals, i32 7)
  %second = call ptr @__dcompute_tile_staging(i64 65536, i32 1, i32 1, i1 false)
  %second.field = getelementptr i8, ptr %second, i64 8
  %second.stages = load i32, ptr %second.field
  %has_none = icmp eq i32 %second.stages, 0
  br i1 %has_none, label %slices, label %end
slices:
  %scratch = call ptr @__dcompute_tile_scratch(i64 20000)
  call void @use(ptr %scratch, i32 %second.stages)
  br label %end
end:
  ret void
}
