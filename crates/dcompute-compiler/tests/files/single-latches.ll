; CHECK: br i1 %skips, label %[[LATCH:[0-9]+]], label %rest
; CHECK: br i1 %again, label %[[LATCH]], label %done
; CHECK: [[LATCH]]:
; CHECK-NEXT: br label %loop
define void @continues(i1 %skips, i1 %again) {
entry:
  br label %loop
loop:
  br i1 %skips, label %loop, label %rest
rest:
  br i1 %again, label %loop, label %done
done:
  ret void
}
