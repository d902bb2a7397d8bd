; Counters that double and halve, as in a sorting network: 1 + 2 + 3 + 4 iterations.
; CHECK-COUNT-10: store volatile
; CHECK-NOT: br
; CHECK: ret void
define void @__dcompute_kernel(ptr %out) {
entry:
  br label %outer
outer:
  %size = phi i32 [ 2, %entry ], [ %doubled, %latch ]
  br label %inner
inner:
  %stride = phi i32 [ %size, %outer ], [ %halved, %inner ]
  %halved = lshr i32 %stride, 1
  store volatile i32 %halved, ptr %out
  %more = icmp ugt i32 %halved, 1
  br i1 %more, label %inner, label %latch
latch:
  %doubled = shl i32 %size, 1
  %again = icmp ule i32 %doubled, 16
  br i1 %again, label %outer, label %done
done:
  ret void
}
