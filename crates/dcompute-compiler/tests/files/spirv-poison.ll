; CHECK: [[AMOUNT:%.*]] = and i64 %n, 63
; CHECK: shl i64 1, [[AMOUNT]]
; CHECK: lshr i64 %n, 3
; CHECK: phi i64 [ 0,
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, i64 %n, i1 %test) {
start:
  br i1 %test, label %set, label %end
set:
  %bit = shl i64 1, %n
  %eighth = lshr i64 %n, 3
  br label %end
end:
  %merged = phi i64 [ undef, %start ], [ %bit, %set ]
  ret void
}
