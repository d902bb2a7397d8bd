; A kernel within the limit is left as it is.
; CHECK-NOT: error
; CHECK: store i32 1
define void @__dcompute_entry(ptr %out) {
  store i32 1, ptr %out
  ret void
}
