; CHECK: [[ZERO:%.*]] = call i64 @__dcompute_opaque_zero()
; CHECK: [[POINTER:%.*]] = getelementptr inbounds i8, ptr %text, i64 [[ZERO]]
; CHECK: store ptr [[POINTER]], ptr %pair
; CHECK: [[LENGTH:%.*]] = xor i64 5,
; CHECK: store i64 [[LENGTH]], ptr
; CHECK: @llvm.memcpy
; CHECK: icmp ult i64 {{.*}}, 3
; CHECK: xor i32
; CHECK: asm sideeffect
define void @hides(ptr %text, ptr %pair, ptr %array) {
  store ptr %text, ptr %pair
  %second = getelementptr i8, ptr %pair, i64 8
  store i64 5, ptr %second
  call void asm sideeffect "", "r,~{memory}"(ptr %pair)
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %array, ptr %text, i64 12, i1 false)
  call void asm sideeffect "", "r,~{memory}"(ptr %array)
  ret void
}
