; The first attempt is peeled. The release, and the spin's back edge, both lead to one latch.
; CHECK: switch i32 {{.*}}, label %entry [
; CHECK: br i1 %is_taken, label %{{.*}}, label %[[PAUSE:[0-9]+]]
; CHECK: store atomic i32 0, ptr %lock
; CHECK-NEXT: add i32 {{.*}}, 1
; CHECK-NEXT: br label %[[LATCH:[0-9]+]]
; CHECK: [[PAUSE]]:
; CHECK-NEXT: add i32 {{.*}}, 2
; CHECK-NEXT: br label %[[LATCH]]
; CHECK: [[LATCH]]:
; CHECK: br i1 {{.*}}, label %work, label
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr %lock, ptr %count, ptr %out) {
entry:
  %first = atomicrmw xchg ptr %lock, i32 1 monotonic
  %is_free = icmp eq i32 %first, 0
  br i1 %is_free, label %work, label %spin
spin:
  %found = atomicrmw xchg ptr %lock, i32 1 monotonic
  %is_taken = icmp eq i32 %found, 0
  br i1 %is_taken, label %work, label %spin
work:
  %old = load i32, ptr %count
  store atomic i32 0, ptr %lock monotonic, align 4
  store i32 %old, ptr %out
  ret void
}
