; A small constant stays in the module.
; CHECK: load i32, ptr @small
@small = internal constant [128 x i32] zeroinitializer

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header) {
  %word = load i32, ptr @small
  ret void
}
