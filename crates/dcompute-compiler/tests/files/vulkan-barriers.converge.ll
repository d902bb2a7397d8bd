; Lanes that took different ways meet at a loop's head. With no barrier there is no outer loop.
; CHECK-NOT: call void @__dcompute_converge
; CHECK: switch i32
; CHECK-NOT: call void @__dcompute_converge
; CHECK-NOT: @__dcompute_barrier
declare void @__dcompute_converge()
declare void @work(i32)

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, i1 %detours) {
  call void @__dcompute_converge()
  br i1 %detours, label %detour, label %meet
detour:
  call void @work(i32 1)
  br label %meet
meet:
  call void @__dcompute_converge()
  call void @work(i32 2)
  ret void
}
