; Each of these 100 loops could add 295 instructions, so LLVM may unroll 67 of them.
; CHECK-LABEL: loop.0:
; CHECK-NOT: !llvm.loop
; CHECK-LABEL: loop.67:
; CHECK-COUNT-33: !llvm.loop
; CHECK: llvm.loop.unroll.disable
define void @__dcompute_kernel(ptr %out) {
; REPEAT
  br label %before.N
before.N:
  br label %loop.N
loop.N:
  %i.N = phi i64 [ 0, %before.N ], [ %next.N, %loop.N ]
  store volatile i64 %i.N, ptr %out
  %next.N = add i64 %i.N, 1
  %again.N = icmp ult i64 %next.N, 60
  br i1 %again.N, label %loop.N, label %done.N
done.N:
; END
  ret void
}
