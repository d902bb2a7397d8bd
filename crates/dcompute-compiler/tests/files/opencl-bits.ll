; Constants fold, which shows the results: 0x12345678 reversed, 1.5 as an `f16` and back, and infinity.
; CHECK: call void @use(i32 510274632, i32 15872, float 1.500000e+00, float {{0x7FF0000000000000|\+inf}})
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header) {
  %reversed = call i32 @llvm.bitreverse.i32(i32 305419896)
  %packed = call i32 @vk.pack_half(float 1.5)
  %unpacked = call float @vk.unpack_half(i32 15872)
  %infinite = call float @vk.unpack_half(i32 31744)
  call void @use(i32 %reversed, i32 %packed, float %unpacked, float %infinite)
  ret void
}

declare i32 @vk.pack_half(float)
declare float @vk.unpack_half(i32)
declare void @use(i32, i32, float, float)
