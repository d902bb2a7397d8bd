; The threads agree on whether to skip the launch. Nothing else ends one early, so the loop has no tests.
; PASSES: skip-after-panic vulkan-lockstep
; CHECK: store atomic i32 {{.*}}, ptr addrspace(3) [[VERDICT:@[a-z0-9]+]]
; CHECK: call void @vk.barrier()
; CHECK: load i32, ptr addrspace(3) [[VERDICT]]
; CHECK-NOT: atomicrmw
; CHECK-NOT: phi i1
; CHECK: store i32 {{.*}}, ptr %out
; CHECK-NEXT: call void @vk.barrier()
declare void @__dcompute_barrier() convergent

define void @__dcompute_kernel(ptr readonly byval([56 x i8]) align 8 %header, ptr %out, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr %out
  call void @__dcompute_barrier()
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  ret void
}
