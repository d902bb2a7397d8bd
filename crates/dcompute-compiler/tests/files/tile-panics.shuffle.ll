; The shuffle would wait for a thread that had gone on to the barrier. So that thread returns, and no barrier is aligned.
; PARAMETERS: TileMut
; CHECK: store atomic i32 0, ptr addrspace(3) [[FLAG:@[^ ]*]]
; CHECK: store atomic i32 1, ptr addrspace(3) [[FLAG]]
; CHECK: cmpxchg
; CHECK-NEXT: ret void
; CHECK: call void @__dcompute_barrier()
; CHECK-NEXT: load atomic i32, ptr addrspace(3) [[FLAG]]
; CHECK-NEXT: call void @__dcompute_barrier()
; CHECK: br i1
; CHECK-NOT: call void @__dcompute_{{aligned|leave}}
declare void @__dcompute_enter_closures() convergent
declare void @__dcompute_leave_closures() convergent
declare void @__dcompute_barrier() convergent
declare void @shuffle() convergent

define void @__dcompute_kernel(i64 %address, i1 %fails) {
  %record = inttoptr i64 %address to ptr addrspace(1)
  %verdict = load i32, ptr addrspace(1) %record
  call void @__dcompute_enter_closures()
  br i1 %fails, label %panic, label %rest
panic:
  %claim = cmpxchg ptr addrspace(1) %record, i32 0, i32 1 monotonic monotonic
  ret void
rest:
  call void @shuffle()
  call void @__dcompute_leave_closures()
  call void @__dcompute_barrier()
  ret void
}
