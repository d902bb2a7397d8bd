; A barrier follows a closure that may panic. So a thread that has panicked sets the flag and joins the others, with a
; zero for what it has not computed. The block then leaves together if the flag is set.
; PARAMETERS: TileMut
; CHECK: store atomic i32 0, ptr addrspace(3) [[FLAG:@[^ ]*]]
; CHECK: store atomic i32 1, ptr addrspace(3) [[FLAG]]
; CHECK: [[SUM:%.*]] = phi i64 [ %{{.*}} ], [ 0, {{.*}} ]
; CHECK-NEXT: call void @__dcompute_aligned_barrier()
; CHECK-NEXT: load atomic i32, ptr addrspace(3) [[FLAG]]
; CHECK-NEXT: call void @__dcompute_aligned_barrier()
; CHECK: store i64 [[SUM]]
; CHECK: cmpxchg
; CHECK-NEXT: br label
declare void @__dcompute_enter_closures() convergent
declare void @__dcompute_leave_closures() convergent
declare void @__dcompute_barrier() convergent

define void @__dcompute_kernel(i64 %address, i1 %fails, ptr %out) {
  %record = inttoptr i64 %address to ptr addrspace(1)
  %verdict = load i32, ptr addrspace(1) %record
  call void @__dcompute_enter_closures()
  br i1 %fails, label %panic, label %rest
panic:
  %claim = cmpxchg ptr addrspace(1) %record, i32 0, i32 1 monotonic monotonic
  ret void
rest:
  %sum = add i64 %address, 1
  call void @__dcompute_leave_closures()
  call void @__dcompute_barrier()
  store i64 %sum, ptr %out
  ret void
}
