; A check that only some rounds make stays where it is.
; PASSES: report-panics hoist-checks
; CHECK-NOT: llvm.expect
; CHECK: br i1 %fits, label %store,
declare void @__dcompute_panic(i32, ptr, i64, i64, i64, i64) noreturn

define void @__dcompute_kernel(ptr readonly byval([56 x i8]) align 8 %header, ptr %out, i64 %length, i64 %stride, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %index = mul i64 %i, %stride
  %wanted = load volatile i1, ptr %out
  br i1 %wanted, label %check, label %latch
check:
  %fits = icmp ult i64 %index, %length
  br i1 %fits, label %store, label %panic
store:
  %place = getelementptr i32, ptr %out, i64 %index
  store i32 7, ptr %place
  br label %latch
latch:
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, %count
  br i1 %again, label %loop, label %done
done:
  ret void
panic:
  call void @__dcompute_panic(i32 1, ptr null, i64 0, i64 0, i64 0, i64 0)
  unreachable
}
