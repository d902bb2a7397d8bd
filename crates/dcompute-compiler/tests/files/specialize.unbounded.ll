; Nothing bounds this counter, so its check stays.
; PASSES: report-panics specialize
; PARAMETERS: Global
; CHECK: icmp {{.*}}%length
; CHECK: cmpxchg
declare void @__dcompute_panic(i32, ptr, i64, i64, i64, i64) noreturn

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr addrspace(1) %values, i64 %length) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %fits = icmp ult i64 %i, %length
  br i1 %fits, label %latch, label %panic
latch:
  %place = getelementptr i32, ptr addrspace(1) %values, i64 %i
  %value = load volatile i32, ptr addrspace(1) %place
  %next = add i64 %i, 1
  %again = icmp ne i32 %value, 0
  br i1 %again, label %loop, label %done
done:
  ret void
panic:
  call void @__dcompute_panic(i32 1, ptr null, i64 0, i64 0, i64 0, i64 0)
  unreachable
}
