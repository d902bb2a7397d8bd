; CHECK: @__dcompute_kernel
; CHECK-NEXT: ret void
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, i32 %n) {
  %is_small = icmp ult i32 %n, 7
  call void @llvm.assume(i1 %is_small)
  call void asm sideeffect "", "r"(i32 %n)
  ret void
}
