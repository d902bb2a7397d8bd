; One test leads to a loop without the check, or else to a copy that stores until it panics.
; PASSES: report-panics hoist-checks
; CHECK: [[PASSES:%.*]] = call i1 @llvm.expect.i1(
; CHECK-NEXT: br i1 [[PASSES]], label %loop, label %[[COPY:.*]]
; CHECK: br i1 true, label %store,
; CHECK: {{^}}[[COPY]]:
; CHECK: [[FITS:%.*]] = icmp ult i64 {{.*}}, %length
; CHECK-NEXT: br i1 [[FITS]], 
; CHECK: store i32 7
declare void @__dcompute_panic(i32, ptr, i64, i64, i64, i64) noreturn

define void @__dcompute_kernel(ptr readonly byval([56 x i8]) align 8 %header, ptr %out, i64 %length, i64 %stride, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %index = mul i64 %i, %stride
  br label %check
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
