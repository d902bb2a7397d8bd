; A function of the `half` crate is replaced if it gives the right results, whatever its name.
; CHECK-LABEL: define float @convert
; CHECK-NEXT: call float @__dcompute_widen_bf16(i16 %x)
; CHECK-NEXT: call float @_ZN4half6almost17h0000000000000000E(i16 %x)
; CHECK-NEXT: call float @_ZN5other7renamed17h0000000000000000E(i16 %x)
define float @convert(i16 %x) {
  %right = call float @_ZN4half7renamed17h0000000000000000E(i16 %x)
  %keeps_signalling_nans = call float @_ZN4half6almost17h0000000000000000E(i16 %x)
  %foreign = call float @_ZN5other7renamed17h0000000000000000E(i16 %x)
  ret float %right
}

define internal float @_ZN4half6almost17h0000000000000000E(i16 %x) {
  %wide = zext i16 %x to i32
  %bits = shl i32 %wide, 16
  %float = bitcast i32 %bits to float
  ret float %float
}

define internal float @_ZN5other7renamed17h0000000000000000E(i16 %x) {
  %magnitude = and i16 %x, 32767
  %is_nan = icmp ugt i16 %magnitude, 32640
  %quiet = or i16 %x, 64
  %chosen = select i1 %is_nan, i16 %quiet, i16 %x
  %float = call float @_ZN4half6almost17h0000000000000000E(i16 %chosen)
  ret float %float
}

define internal float @_ZN4half7renamed17h0000000000000000E(i16 %x) {
  %float = call float @_ZN5other7renamed17h0000000000000000E(i16 %x)
  ret float %float
}
