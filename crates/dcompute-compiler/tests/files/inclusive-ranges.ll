; The counter steps by one, and the first test alone ends the loop.
; CHECK: %i = phi i32 [ 0, %entry ], [ [[NEXT:%.*]], %loop ]
; CHECK: [[NEXT]] = add i32 %i, 1
; CHECK-NEXT: br i1 %steps,
define void @__dcompute_kernel(ptr %out, i32 %end) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %out
  %steps = icmp ult i32 %i, %end
  %step = zext i1 %steps to i32
  %next = add i32 %i, %step
  %within = icmp ule i32 %next, %end
  %again = select i1 %steps, i1 %within, i1 false
  br i1 %again, label %loop, label %done
done:
  ret void
}
