; PARAMETERS: TileMut
; CHECK: [[ID:%.*]] = call {{.*}}i32 @__dcompute_local_id(i32 0)
; CHECK-NEXT: call void @__dcompute_barrier()
; CHECK-NEXT: add i32 [[ID]], 64
declare i32 @__dcompute_tile_thread()
declare i32 @__dcompute_tile_threads()
declare void @__dcompute_tile_barrier()
declare void @__dcompute_tile_product(i32, i32, i32, i1)

define i32 @next() {
  %thread = call i32 @__dcompute_tile_thread()
  call void @__dcompute_tile_barrier()
  call void @__dcompute_tile_product(i32 0, i32 16, i32 16, i1 false)
  %threads = call i32 @__dcompute_tile_threads()
  %next = add i32 %thread, %threads
  ret i32 %next
}
