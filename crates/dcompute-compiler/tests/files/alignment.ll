; PARAMETERS: Global
; CHECK: load i32, ptr %element, align 4
; CHECK: load i32, ptr %inside, align 2
; CHECK: load i32, ptr %anywhere, align 1
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr addrspace(1) %buffer, i64 %index) {
  %start = addrspacecast ptr addrspace(1) %buffer to ptr
  %element = getelementptr i64, ptr %start, i64 %index
  load i32, ptr %element, align 1
  %inside = getelementptr i8, ptr %element, i64 6
  load i32, ptr %inside, align 1
  %anywhere = getelementptr i8, ptr %start, i64 %index
  load i32, ptr %anywhere, align 1
  ret void
}
