; CHECK-NOT: @factorial
; CHECK: alloca i8, i64 256
; CHECK: icmp ule i32 {{.*}}, 256
; CHECK-NOT: @factorial
; CHECK: stack overflow: recursion needs more than 256 bytes
define internal i32 @factorial(i32 %n) {
  %is_zero = icmp eq i32 %n, 0
  br i1 %is_zero, label %base, label %step
base:
  ret i32 1
step:
  %less = sub i32 %n, 1
  %rest = call i32 @factorial(i32 %less)
  %product = mul i32 %rest, %n
  ret i32 %product
}

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, i32 %n, ptr %out) {
  %result = call i32 @factorial(i32 %n)
  store i32 %result, ptr %out
  ret void
}
