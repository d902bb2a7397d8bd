; The text stays on the host, and so the call has only numbers.
; CHECK: call void @__dcompute_panic(i32 0, ptr @place,
; CHECK: Literal("gave up")
@text = private constant [7 x i8] c"gave up"
@place = private constant [24 x i8] zeroinitializer

declare void @_RNvNtCs0_4core9panicking9panic_fmt(ptr, ptr, ptr) noreturn

define void @__dcompute_entry(ptr %arguments) {
  call void @_RNvNtCs0_4core9panicking9panic_fmt(ptr @text, ptr inttoptr (i64 15 to ptr), ptr @place)
  unreachable
}
