; CHECK: error: it reaches the inline PTX `nanosleep.u32 %0;` on a target that is not PTX
define void @__dcompute_kernel() {
  call void asm sideeffect "nanosleep.u32 $0; ", "r"(i32 1)
  ret void
}
