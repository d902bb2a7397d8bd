; LLVM's optimiser stands in for a driver's. It may find the rotation, and nothing else.
; PASSES: spirv-intrinsics spirv-integers vulkan-hide-idioms optimize
; CHECK-NOT: {{@llvm\.(usub|uadd|ucmp|bswap)|to i1$|shl .*, 31$}}
; CHECK: call i32 @llvm.fshl.i32(i32 %word, i32 %word, i32 15)
; CHECK-NOT: {{@llvm\.(usub|uadd|ucmp|bswap)|to i1$|shl .*, 31$}}
declare void @use(i64, i64, i32, i32, i64, i64, i32)

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, i64 %x, i64 %y, i32 %word) {
  %floored = call i64 @llvm.usub.sat.i64(i64 7, i64 %x)
  %least = call i64 @llvm.umin.i64(i64 %x, i64 %y)
  %rest = sub i64 %x, %least
  %order = call i32 @llvm.ucmp.i32.i64(i64 %x, i64 %y)
  %half = trunc i32 %word to i16
  %swapped = call i16 @llvm.bswap.i16(i16 %half)
  %bytes = zext i16 %swapped to i32
  %bit = and i64 %x, 1
  %row = mul i64 %bit, 6
  %signed = sext i32 %word to i64
  %shifted = shl i64 %signed, 31
  %rotated = call i32 @llvm.fshl.i32(i32 %word, i32 %word, i32 15)
  call void @use(i64 %floored, i64 %rest, i32 %order, i32 %bytes, i64 %row, i64 %shifted, i32 %rotated)
  ret void
}
