; All threads read the same addresses, so the driver is left to unroll the loop.
; CHECK: br i1 %again
; CHECK-NOT: llvm.loop.unroll
define void @__dcompute_kernel(ptr %values, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr float, ptr %values, i32 %i
  %x0 = load float, ptr %place
  %x1 = fmul float %x0, %x0
  %x2 = fmul float %x1, %x0
  %x3 = fmul float %x2, %x0
  %x4 = fmul float %x3, %x0
  %x5 = fmul float %x4, %x0
  %x6 = fmul float %x5, %x0
  %x7 = fmul float %x6, %x0
  %x8 = fmul float %x7, %x0
  %x9 = fmul float %x8, %x0
  %x10 = fmul float %x9, %x0
  %x11 = fmul float %x10, %x0
  %x12 = fmul float %x11, %x0
  %x13 = fmul float %x12, %x0
  %x14 = fmul float %x13, %x0
  %x15 = fmul float %x14, %x0
  store float %x15, ptr %place
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  ret void
}
