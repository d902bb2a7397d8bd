; Threads may disagree on the number of rounds, so the kernel is left as it is.
; PASSES: report-panics vulkan-lockstep
; CHECK-NOT: vk.barrier
; CHECK: call void @__dcompute_barrier()
declare void @__dcompute_panic(i32, ptr, i64, i64, i64, i64) noreturn
declare void @__dcompute_barrier() convergent
declare i32 @__dcompute_local_id(i32) speculatable memory(none)
@tile = addrspace(3) global i32 undef

define void @__dcompute_kernel(ptr readonly byval([56 x i8]) align 8 %header, ptr %out, i32 %count) {
entry:
  %own = call i32 @__dcompute_local_id(i32 0)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %meet ]
  %fits = icmp ne i32 %i, %own
  br i1 %fits, label %meet, label %panic
meet:
  store i32 %i, ptr %out
  call void @__dcompute_barrier()
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %own
  br i1 %again, label %loop, label %done
done:
  call void @__dcompute_barrier()
  ret void
panic:
  call void @__dcompute_panic(i32 1, ptr null, i64 0, i64 0, i64 0, i64 0)
  unreachable
}
