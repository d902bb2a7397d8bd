; Of a chain of 34 functions, the 32nd from the bottom stays a function for now.
; CHECK-NOT: noinline
; CHECK: Function Attrs: noinline
; CHECK-NEXT: define internal void @f32()
; CHECK-NOT: Function Attrs
define internal void @f1() { ret void }
define internal void @f2() { call void @f1() ret void }
define internal void @f3() { call void @f2() ret void }
define internal void @f4() { call void @f3() ret void }
define internal void @f5() { call void @f4() ret void }
define internal void @f6() { call void @f5() ret void }
define internal void @f7() { call void @f6() ret void }
define internal void @f8() { call void @f7() ret void }
define internal void @f9() { call void @f8() ret void }
define internal void @f10() { call void @f9() ret void }
define internal void @f11() { call void @f10() ret void }
define internal void @f12() { call void @f11() ret void }
define internal void @f13() { call void @f12() ret void }
define internal void @f14() { call void @f13() ret void }
define internal void @f15() { call void @f14() ret void }
define internal void @f16() { call void @f15() ret void }
define internal void @f17() { call void @f16() ret void }
define internal void @f18() { call void @f17() ret void }
define internal void @f19() { call void @f18() ret void }
define internal void @f20() { call void @f19() ret void }
define internal void @f21() { call void @f20() ret void }
define internal void @f22() { call void @f21() ret void }
define internal void @f23() { call void @f22() ret void }
define internal void @f24() { call void @f23() ret void }
define internal void @f25() { call void @f24() ret void }
define internal void @f26() { call void @f25() ret void }
define internal void @f27() { call void @f26() ret void }
define internal void @f28() { call void @f27() ret void }
define internal void @f29() { call void @f28() ret void }
define internal void @f30() { call void @f29() ret void }
define internal void @f31() { call void @f30() ret void }
define internal void @f32() { call void @f31() ret void }
define internal void @f33() { call void @f32() ret void }
define internal void @f34() { call void @f33() ret void }
