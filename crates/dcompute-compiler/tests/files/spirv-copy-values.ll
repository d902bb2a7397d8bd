; PARAMETERS: Value
; CHECK: [[WORD:%.*]] = call i32 @vk.push_constant(i32 14)
; CHECK-NOT: load
; CHECK: store i32
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr byval([4 x i8]) align 4 %value) {
  %word = load i32, ptr %value
  store i32 %word, ptr addrspace(1) null
  ret void
}
