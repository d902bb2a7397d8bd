; A branch to a cold path is tested once before the loop, as no round changes its condition.
; CHECK: freeze i1 %is_usual
; CHECK: llvm.expect
; CHECK: br i1 true, label %latch, label %cold
; CHECK: br i1 %is_usual,
define void @__dcompute_kernel(ptr readonly byval([56 x i8]) align 8 %header, ptr %out, i1 %is_usual, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  br i1 %is_usual, label %latch, label %cold, !prof !0
cold:
  store volatile i64 0, ptr %out
  br label %latch
latch:
  store volatile i64 %i, ptr %out
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, %count
  br i1 %again, label %loop, label %done
done:
  ret void
}

!0 = !{!"branch_weights", !"expected", i32 2000, i32 1}
