; Recursion stays, and nothing else.
; CHECK: define internal i32 @factorial
; CHECK: call i32 @factorial
; CHECK-NOT: @double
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

define internal i32 @double(i32 %n) {
  %sum = add i32 %n, %n
  ret i32 %sum
}

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, i32 %n, ptr %out) {
  %twice = call i32 @double(i32 %n)
  %result = call i32 @factorial(i32 %twice)
  store i32 %result, ptr %out
  ret void
}
