; PARAMETERS: Global*125
; CHECK: error: {{.*}}129 arguments on OpenCL, and the limit is 128
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header) {
  ret void
}
