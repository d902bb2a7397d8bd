; CHECK-NOT: call
; CHECK-COUNT-4: mul i32
; CHECK-NOT: lshr
; CHECK: ret i32
declare i32 @__dcompute_dot_signed(i32, i32, i32)

define i32 @dot(i32 %a, i32 %b, i32 %sum) {
  %result = call i32 @__dcompute_dot_signed(i32 %a, i32 %b, i32 %sum)
  ret i32 %result
}
