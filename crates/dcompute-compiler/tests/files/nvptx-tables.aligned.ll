; CHECK-NOT: @page
; CHECK: [[FIELD:%.*]] = getelementptr {{.*}}%header, i64 8
; CHECK: [[DATA:%.*]] = load i64, ptr [[FIELD]]
; CHECK: add i64 {{.*}}, 4
; CHECK: store i32 %word, ptr addrspacecast (ptr addrspace(3) @tile to ptr)
@page = internal constant [2 x i32] [i32 1, i32 2], align 4096
@tile = internal addrspace(3) global i32 undef

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header) {
  %word = load volatile i32, ptr getelementptr (i8, ptr @page, i64 4)
  store i32 %word, ptr addrspacecast (ptr addrspace(3) @tile to ptr)
  ret void
}
