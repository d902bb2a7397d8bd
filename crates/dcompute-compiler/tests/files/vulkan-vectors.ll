; Only the words that are known to lie in one aligned 16 bytes are joined.
; CHECK: [[VECTOR:%.*]] = call i32 @vk.load_vector(
; CHECK-NEXT: @vk.word(i32 [[VECTOR]], i32 0)
; CHECK-NEXT: @vk.word(i32 [[VECTOR]], i32 1)
; CHECK-NEXT: @vk.word(i32 [[VECTOR]], i32 3)
; CHECK: %next = call i32 @vk.load.read_only.32(
declare i32 @vk.load.read_only.32(i64, i32)

define void @__dcompute_kernel(i64 %at) {
  %x = call i32 @vk.load.read_only.32(i64 %at, i32 16)
  %at4 = add i64 %at, 4
  %y = call i32 @vk.load.read_only.32(i64 %at4, i32 4)
  %at12 = add i64 %at, 12
  %w = call i32 @vk.load.read_only.32(i64 %at12, i32 4)
  %at16 = add i64 %at, 16
  %next = call i32 @vk.load.read_only.32(i64 %at16, i32 4)
  ret void
}
