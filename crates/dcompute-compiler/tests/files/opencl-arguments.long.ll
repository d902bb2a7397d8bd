; Addresses stay arguments. The other words of a long block come from the buffer that follows them.
; PARAMETERS: Global*30
; CHECK: call i64 @cl.argument(i32 2)
; CHECK: [[BLOCK:%.*]] = call i64 @cl.argument(i32 32)
; CHECK: [[PLACE:%.*]] = add i64 [[BLOCK]], 68
; CHECK: call i32 @vk.load.read_only.32(i64 [[PLACE]], i32 4)
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header) {
  %address = call i32 @vk.push_constant(i32 14)
  %length = call i32 @vk.push_constant(i32 17)
  ret void
}

declare i32 @vk.push_constant(i32)
