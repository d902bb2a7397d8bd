; A division by a length becomes a product, with a factor and a shift from a new last parameter.
; PARAMETERS: Global
; CHECK: define {{.*}}byval([8 x i8]) align 4
; CHECK-NOT: {{udiv|urem}}
; CHECK: mul {{.*}}i64
; CHECK-NOT: {{udiv|urem}}
; CHECK: divisors: [{{[0-9]+}}]
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr addrspace(1) %out, i64 %length) {
  %hash = load i32, ptr addrspace(1) %out
  %wide = zext i32 %hash to i64
  %bucket = urem i64 %wide, %length
  %place = getelementptr i32, ptr addrspace(1) %out, i64 %bucket
  store i32 7, ptr addrspace(1) %place
  ret void
}
