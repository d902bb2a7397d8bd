; CHECK-NOT: unreachable
; CHECK: [[MESSAGE:%.*]] = phi i32 [ 3,
; CHECK: cmpxchg ptr addrspace(1) {{.*}}, i32 0,
; CHECK: store i32 [[MESSAGE]]
; CHECK: ret void
; CHECK-NOT: @__dcompute_panic
declare void @__dcompute_panic(i32, ptr, i64, i64, i64, i64) noreturn

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, i64 %index) {
  call void @__dcompute_panic(i32 3, ptr null, i64 %index, i64 0, i64 0, i64 0)
  unreachable
}
