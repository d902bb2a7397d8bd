; CHECK-NOT: {{(div|rem) i64}}
; CHECK: mul i128 {{.*}}, 2635249153387078803
; CHECK-NOT: {{(div|rem) i64}}
; CHECK: udiv i32
; CHECK-NOT: {{(div|rem) i64}}
define void @__dcompute_kernel(ptr %out, i64 %a, i64 %b) {
  %seventh = udiv i64 %a, 7
  store volatile i64 %seventh, ptr %out
  %rest = srem i64 %a, %b
  store volatile i64 %rest, ptr %out
  ret void
}
