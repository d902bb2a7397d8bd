; A thread's index is refused wherever the kernel reaches it. The formatter of panics may use atomics.
; PARAMETERS: TileMut
; CHECK: error: a tile kernel is one logical thread
; CHECK-NOT: atomics
declare void @__dcompute_tile_start(i64)
declare void @__dcompute_panic_formatter(ptr)
declare i32 @__dcompute_local_id(i32)

define void @__dcompute_entry(ptr %arguments) {
  call void @__dcompute_panic_formatter(ptr @format)
  call void @__dcompute_tile_start(i64 0)
  call void @helper()
  ret void
}

define void @helper() {
  %id = call i32 @__dcompute_local_id(i32 0)
  ret void
}

define void @format(ptr %counter) {
  %old = atomicrmw add ptr %counter, i32 1 monotonic
  ret void
}
