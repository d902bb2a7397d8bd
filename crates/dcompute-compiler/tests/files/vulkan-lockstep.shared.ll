; No thread comes to the barrier with global accesses to order.
; PASSES: report-panics vulkan-lockstep
; CHECK-COUNT-2: call void @vk.shared_barrier()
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
  store i32 %i, ptr addrspace(3) @tile
  call void @__dcompute_barrier()
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  ret void
panic:
  call void @__dcompute_panic(i32 1, ptr null, i64 0, i64 0, i64 0, i64 0)
  unreachable
}
