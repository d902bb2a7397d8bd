; Newer releases of rustc mark every declaration and call `convergent`. Only the barrier and the definition stay so.
; CHECK: define i32 @position() [[DEFINITION:#[0-9]+]]
; CHECK-NEXT: call i32 @__dcompute_local_id(i32 0){{$}}
; CHECK: declare i32 @__dcompute_local_id(i32){{$}}
; CHECK: declare void @__dcompute_barrier() [[BARRIER:#[0-9]+]]
; CHECK: attributes [[DEFINITION]] = { convergent }
; CHECK: attributes [[BARRIER]] = { convergent nounwind }
define i32 @position() convergent {
  %id = call i32 @__dcompute_local_id(i32 0) convergent
  call void @__dcompute_barrier() convergent
  ret i32 %id
}

declare i32 @__dcompute_local_id(i32) convergent
declare void @__dcompute_barrier() convergent
