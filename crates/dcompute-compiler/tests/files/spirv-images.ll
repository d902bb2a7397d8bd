; PARAMETERS: Texture Surface Texture
; CHECK-NOT: br
; CHECK: call i32 @vk.sample(i32 2, i32 0,
; CHECK: icmp eq i64 {{.*}}, 0
; CHECK: call i32 @vk.sample(i32 0, i32 0,
; CHECK: call i32 @vk.sample(i32 2, i32 0,
; CHECK: call void @vk.write_texel(i32 1,
declare i128 @__dcompute_sample(i32, i64, float, float, float)
declare void @__dcompute_write_texel(i32, i64, i32, i32, i32, i128)

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, i64 %a, i64 %0, i64 %surface, i64 %1, i64 %b, i64 %2) {
  %known = call i128 @__dcompute_sample(i32 66562, i64 %b, float 0.5, float 0.5, float 0.0)
  %is_dark = icmp eq i128 %known, 0
  %either = select i1 %is_dark, i64 %a, i64 %b
  %texel = call i128 @__dcompute_sample(i32 66562, i64 %either, float 0.5, float 0.5, float 0.0)
  call void @__dcompute_write_texel(i32 66562, i64 %surface, i32 0, i32 0, i32 0, i128 %texel)
  ret void
}
