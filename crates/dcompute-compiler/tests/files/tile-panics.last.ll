; Nothing after the closure needs the whole block, so all threads reach each barrier. The first shares the verdict.
; PARAMETERS: TileMut
; CHECK: store atomic i32 %verdict
; CHECK-COUNT-2: call void @__dcompute_aligned_barrier()
; CHECK-NOT: call void
declare void @__dcompute_enter_closures() convergent
declare void @__dcompute_leave_closures() convergent
declare void @__dcompute_barrier() convergent

define void @__dcompute_kernel(i64 %address, i1 %fails) {
  %record = inttoptr i64 %address to ptr addrspace(1)
  %verdict = load i32, ptr addrspace(1) %record
  call void @__dcompute_barrier()
  call void @__dcompute_enter_closures()
  br i1 %fails, label %panic, label %rest
panic:
  %claim = cmpxchg ptr addrspace(1) %record, i32 0, i32 1 monotonic monotonic
  ret void
rest:
  call void @__dcompute_leave_closures()
  ret void
}
