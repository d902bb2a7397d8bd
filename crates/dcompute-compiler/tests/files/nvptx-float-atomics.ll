; Only an operand that may be tiny gets the loop.
; CHECK: atomicrmw fadd ptr %total, float 1.0
; CHECK: icmp uge i32 {{.*}}, 226492416
; CHECK: atomicrmw fadd ptr %total, float %x
; CHECK: cmpxchg ptr %total
; CHECK-NOT: cmpxchg
define void @__dcompute_kernel(ptr %total, float %x) {
  %first = atomicrmw fadd ptr %total, float 1.0 monotonic
  %second = atomicrmw fadd ptr %total, float %x monotonic
  ret void
}
