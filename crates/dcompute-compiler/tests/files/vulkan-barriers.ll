; A thread may leave early, so all meet at one barrier in a loop. Another follows the set-up.
; PASSES: intrinsics vulkan-barriers
; CHECK-COUNT-2: call void @__dcompute_barrier()
; CHECK-NOT: call void @__dcompute_barrier()
declare void @__dcompute_barrier()
declare void @work(i32)

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, i1 %leaves) {
  call void @__dcompute_barrier()
  br i1 %leaves, label %end, label %stay
stay:
  call void @work(i32 1)
  call void @__dcompute_barrier()
  call void @work(i32 2)
  call void @__dcompute_barrier()
  br label %end
end:
  ret void
}
