; CHECK: define void @helper(ptr %out)
; CHECK-NOT: noalias
define void @helper(ptr noalias %out) noinline "target-cpu"="sm_30" {
  call void @__dcompute_barrier()
  ret void
}

; CHECK: declare void @__dcompute_barrier() [[BARRIER:#[0-9]+]]
; CHECK-NOT: {{noinline|target-cpu}}
; CHECK: attributes [[BARRIER]] = { convergent nounwind }
declare void @__dcompute_barrier()
