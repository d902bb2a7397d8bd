; The check on `i * stride` moves to the guard, and the loop counts in 32 bits. That on loaded data stays.
; PASSES: report-panics specialize
; PARAMETERS: Global Slice Slice
; CHECK: loop:
; CHECK: phi i32
; CHECK-NOT: icmp
; CHECK: mul {{.*}}i32
; CHECK-NOT: icmp
; CHECK: [[LOADED:%.*]] = load i32
; CHECK: icmp {{.*}}i32 [[LOADED]]
; CHECK: Some(Guard {{.*}}Length(0)
declare void @__dcompute_panic(i32, ptr, i64, i64, i64, i64) noreturn

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr addrspace(1) %out, i64 %length, ptr addrspace(1) %a, i64 %stride, ptr addrspace(1) %b, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %index = mul i64 %i, %stride
  %fits = icmp ult i64 %index, %length
  br i1 %fits, label %read, label %panic
read:
  %place = getelementptr i32, ptr addrspace(1) %out, i64 %index
  %loaded = load i32, ptr addrspace(1) %place
  %other = zext i32 %loaded to i64
  %other_fits = icmp ult i64 %other, %length
  br i1 %other_fits, label %latch, label %panic
latch:
  %target = getelementptr i32, ptr addrspace(1) %out, i64 %other
  store i32 7, ptr addrspace(1) %target
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, %count
  br i1 %again, label %loop, label %done
done:
  ret void
panic:
  call void @__dcompute_panic(i32 1, ptr null, i64 0, i64 0, i64 0, i64 0)
  unreachable
}
