; CHECK: [[SAFE:%.*]] = select <2 x i1> %mask, <2 x i8> %y, <2 x i8> splat (i8 1)
; CHECK-NEXT: srem <2 x i8> %x, [[SAFE]]
declare <2 x i8> @llvm.masked.srem.v2i8(<2 x i8>, <2 x i8>, <2 x i1>)

define <2 x i8> @remainders(<2 x i8> %x, <2 x i8> %y, <2 x i1> %mask) {
  %result = call <2 x i8> @llvm.masked.srem.v2i8(<2 x i8> %x, <2 x i8> %y, <2 x i1> %mask)
  ret <2 x i8> %result
}
