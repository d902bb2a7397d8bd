; Two halves and a word become one store. The next two words are not aligned for one, and a load parts the last two.
; CHECK: [[HIGH:%.*]] = shl i32 %y, 16
; CHECK-NEXT: or i32 %x, [[HIGH]]
; CHECK: call void @vk.store.global.64(i64 %at, i32 8,
; CHECK-NOT: @vk.store.global.{{16|64}}(i64 %
; CHECK: call void @vk.store.global.32(i64 %at12,
; CHECK: call void @vk.store.global.32(i64 %at16,
; CHECK: call void @vk.store.global.32(i64 %at20,
declare void @vk.store.global.16(i64, i32, i32)
declare void @vk.store.global.32(i64, i32, i32)
declare i32 @vk.load.global.32(i64, i32)

define void @__dcompute_kernel(i64 %at, i32 %x, i32 %y, i32 %z) {
  call void @vk.store.global.16(i64 %at, i32 8, i32 %x)
  %at2 = add i64 %at, 2
  call void @vk.store.global.16(i64 %at2, i32 2, i32 %y)
  %at4 = add i64 %at, 4
  call void @vk.store.global.32(i64 %at4, i32 4, i32 %z)
  %at12 = add i64 %at, 12
  call void @vk.store.global.32(i64 %at12, i32 4, i32 %x)
  %at16 = add i64 %at, 16
  call void @vk.store.global.32(i64 %at16, i32 8, i32 %y)
  %found = call i32 @vk.load.global.32(i64 %at16, i32 8)
  %at20 = add i64 %at, 20
  call void @vk.store.global.32(i64 %at20, i32 4, i32 %found)
  ret void
}
