; CHECK: [[FIELD:%.*]] = getelementptr {{.*}}%header, i64 36
; CHECK: [[FIRST:%.*]] = load i32, ptr [[FIELD]]
; CHECK: [[BLOCK:%.*]] = call i32 @__dcompute_block_id(i32 1)
; CHECK: add i32 [[BLOCK]], [[FIRST]]
; CHECK: getelementptr {{.*}}%header, i64 16
; CHECK-NOT: call i64 @__dcompute_extent
declare i32 @__dcompute_block_id(i32)
declare i64 @__dcompute_extent(i32)

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr %out) {
  %block = call i32 @__dcompute_block_id(i32 1)
  %extent = call i64 @__dcompute_extent(i32 0)
  store i32 %block, ptr %out
  store i64 %extent, ptr %out
  ret void
}
