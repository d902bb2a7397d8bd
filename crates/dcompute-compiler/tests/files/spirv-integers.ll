; CHECK: define
; CHECK-NOT: {{i8 %|i128}}
; CHECK: [[SUM:%.*]] = add i32 {{.*}}, 200
; CHECK: and i32 [[SUM]], 255
; CHECK: icmp ult i64
; CHECK-NOT: i128
declare void @use(i32, i64)

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, i32 %x, i64 %y) {
  %byte = trunc i32 %x to i8
  %sum = add i8 %byte, 200
  %word = zext i8 %sum to i32
  %wide = zext i64 %y to i128
  %twice = add i128 %wide, 7
  %upper = lshr i128 %twice, 64
  %carry = trunc i128 %upper to i64
  call void @use(i32 %word, i64 %carry)
  ret void
}
