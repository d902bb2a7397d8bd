; LLVM's NVPTX back end would abort on the first.
; CHECK-NOT: singlethread
; CHECK: fence acquire
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header) {
  fence syncscope("singlethread") seq_cst
  fence acquire
  ret void
}
