; CHECK-COUNT-2: load i32
; CHECK-COUNT-2: add i32
; CHECK-COUNT-2: store i32
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr %pair) {
  %old = load <2 x i32>, ptr %pair
  %new = add <2 x i32> %old, %old
  store <2 x i32> %new, ptr %pair
  ret void
}
