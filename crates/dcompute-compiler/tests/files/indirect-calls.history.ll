; LLVM 23 notes which functions a call was inlined from, and refuses a number in that list.
; CHECK: store ptr inttoptr (i64 1 to ptr)
; CHECK-NOT: inline_history
define void @take(ptr %out) {
  store ptr @take, ptr %out
  call void @take(ptr %out), !inline_history !0
  ret void
}

!0 = distinct !{ptr @take}
