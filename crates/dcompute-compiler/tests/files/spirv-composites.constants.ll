; LLVM leaves such constant expressions when it splits vectors.
; CHECK: store i16 1027, ptr %out
; CHECK: store i32 67305986, ptr %out
; CHECK: store i16 513, ptr %out
; CHECK: store i16 1027,
define void @__dcompute_kernel(ptr %out) {
  store i16 extractelement (<2 x i16> bitcast (<4 x i8> <i8 1, i8 2, i8 3, i8 4> to <2 x i16>), i64 1), ptr %out
  store i32 add (i32 bitcast (<4 x i8> <i8 1, i8 2, i8 3, i8 4> to i32), i32 1), ptr %out
  store <2 x i16> bitcast (<4 x i8> <i8 1, i8 2, i8 3, i8 4> to <2 x i16>), ptr %out
  ret void
}
