; CHECK: asm "tex.2d.v4.f32.f32 {$0, $1, $2, $3}, [$4, {$5, $6}];"
; CHECK: [[BYTES:%.*]] = mul i32 %x, 4
; CHECK: asm sideeffect "sust.b.2d.b32.zero [$0, {$1, $2}], {$4};", {{.*}}(i64 %surface, i32 [[BYTES]], i32 7
declare i128 @__dcompute_sample(i32, i64, float, float, float)
declare void @__dcompute_write_texel(i32, i64, i32, i32, i32, i128)

define void @copy(i64 %texture, i64 %surface, i32 %x) {
  %texel = call i128 @__dcompute_sample(i32 66562, i64 %texture, float 0.5, float 0.5, float 0.0)
  call void @__dcompute_write_texel(i32 66562, i64 %surface, i32 %x, i32 7, i32 0, i128 %texel)
  ret void
}
