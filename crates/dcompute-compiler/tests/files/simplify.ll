; A barrier is not copied into the arms of a repeated test.
; CHECK: call void @__dcompute_barrier()
; CHECK-NOT: call void @__dcompute_barrier()
declare void @__dcompute_barrier() convergent nounwind

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr %out, i1 %test) convergent {
  br i1 %test, label %first, label %wait
first:
  store i32 1, ptr %out
  br label %wait
wait:
  call void @__dcompute_barrier()
  br i1 %test, label %second, label %end
second:
  store i32 2, ptr %out
  br label %end
end:
  ret void
}
