; The header takes seven arguments, and each argument holds two words.
; PARAMETERS: Global
; CHECK: [[ADDRESS:%.*]] = call i64 @cl.argument(i32 7)
; CHECK-NEXT: trunc i64 [[ADDRESS]] to i32
; CHECK: [[LENGTH:%.*]] = call i64 @cl.argument(i32 8)
; CHECK-NEXT: lshr i64 [[LENGTH]], 32
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header) {
  %address = call i32 @vk.push_constant(i32 14)
  %length = call i32 @vk.push_constant(i32 17)
  ret void
}

declare i32 @vk.push_constant(i32)
