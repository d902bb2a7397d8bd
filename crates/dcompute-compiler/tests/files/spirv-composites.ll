; CHECK-NOT: { i8, i64 }
; CHECK: select i1 %test, i64 %x, i64 0
; CHECK-NOT: extractvalue
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, i1 %test, i64 %x, ptr %out) {
  %pair = insertvalue { i8, i64 } { i8 1, i64 2 }, i64 %x, 1
  %chosen = select i1 %test, { i8, i64 } %pair, { i8, i64 } zeroinitializer
  %second = extractvalue { i8, i64 } %chosen, 1
  store i64 %second, ptr %out
  ret void
}
