; After the loop's barrier every thread reads the same word, and leaves or goes round by that alone.
; CHECK: call void @__dcompute_barrier()
; CHECK: call void @__dcompute_barrier()
; CHECK-NEXT: br label
; CHECK-NOT: br
; CHECK: [[LAST:%.*]] = call i32 @vk.atomic_load.shared.32
; CHECK-NOT: br
; CHECK: [[ENDS:%.*]] = icmp eq i32 [[LAST]]
; CHECK-NEXT: br i1 [[ENDS]]
; CHECK-NOT: call void @__dcompute_barrier()
declare void @__dcompute_barrier()

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, i1 %leaves) {
  br i1 %leaves, label %end, label %stay
stay:
  call void @__dcompute_barrier()
  br label %end
end:
  ret void
}
