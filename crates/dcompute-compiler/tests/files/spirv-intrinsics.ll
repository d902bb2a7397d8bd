; CHECK: [[SUM:%.*]] = add i8 %x, 9
; CHECK: [[WRAPPED:%.*]] = icmp ult i8 [[SUM]], %x
; CHECK: select i1 [[WRAPPED]], i8 -1, i8 [[SUM]]
; CHECK-COUNT-2: call i32 @llvm.ctpop.i32
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, i8 %x, i64 %y) {
  %sum = call i8 @llvm.uadd.sat.i8(i8 %x, i8 9)
  %ones = call i64 @llvm.ctpop.i64(i64 %y)
  ret void
}
