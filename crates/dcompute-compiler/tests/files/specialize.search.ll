; Neither end of a binary search passes the length, so both have 32 bits and the check moves to the guard.
; PASSES: report-panics specialize
; PARAMETERS: Global
; CHECK-NOT: phi i64
; CHECK-COUNT-2: phi i32
; CHECK-NOT: cmpxchg
; CHECK: Some(Guard
declare void @__dcompute_panic(i32, ptr, i64, i64, i64, i64) noreturn

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr addrspace(1) %sorted, i64 %length) {
entry:
  %is_empty = icmp eq i64 %length, 0
  br i1 %is_empty, label %done, label %loop
loop:
  %low = phi i64 [ 0, %entry ], [ %next_low, %latch ]
  %high = phi i64 [ %length, %entry ], [ %next_high, %latch ]
  %sum = add i64 %low, %high
  %middle = lshr i64 %sum, 1
  %fits = icmp ult i64 %middle, %length
  br i1 %fits, label %latch, label %panic
latch:
  %place = getelementptr i32, ptr addrspace(1) %sorted, i64 %middle
  %found = load volatile i32, ptr addrspace(1) %place
  %is_less = icmp ult i32 %found, 99
  %after = add i64 %middle, 1
  %next_low = select i1 %is_less, i64 %after, i64 %low
  %next_high = select i1 %is_less, i64 %high, i64 %middle
  %again = icmp ult i64 %next_low, %next_high
  br i1 %again, label %loop, label %done
done:
  ret void
panic:
  call void @__dcompute_panic(i32 1, ptr null, i64 0, i64 0, i64 0, i64 0)
  unreachable
}
