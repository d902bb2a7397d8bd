; A thread is the only lane of its subgroup, and waits for no other.
; CHECK-LABEL: define
; CHECK-NOT: call void @__dcompute
; CHECK: call void @use(i32 1, i32 0, i32 64, i32 %word)
; CHECK: [[HOLDS:%.*]] = icmp ne i32 %word, 0
; CHECK: [[LOW:%.*]] = zext i1 [[HOLDS]] to i32
; CHECK: call {{.*}}@__dcompute_local_id(i32 0)
; CHECK: call void @use(i32 [[LOW]], i32 0, i32 %{{[0-9]+}}, i32 0)
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, i32 %word) {
  call void @__dcompute_converge()
  call void @__dcompute_subgroup_barrier()
  %size = call i32 @__dcompute_subgroup_size()
  %lane = call i32 @__dcompute_lane()
  %count = call i32 @__dcompute_subgroup_count()
  %fetched = call i32 @__dcompute_shuffle(i32 %word, i32 %lane)
  call void @use(i32 %size, i32 %lane, i32 %count, i32 %fetched)
  %low = call i32 @__dcompute_ballot(i32 0, i32 %word)
  %high = call i32 @__dcompute_ballot(i32 1, i32 %word)
  %id = call i32 @__dcompute_subgroup_id()
  call void @use(i32 %low, i32 %high, i32 %id, i32 0)
  ret void
}

declare void @__dcompute_converge()
declare void @__dcompute_subgroup_barrier()
declare i32 @__dcompute_subgroup_size()
declare i32 @__dcompute_lane()
declare i32 @__dcompute_subgroup_count()
declare i32 @__dcompute_subgroup_id()
declare i32 @__dcompute_shuffle(i32, i32)
declare i32 @__dcompute_ballot(i32, i32)
declare void @use(i32, i32, i32, i32)
