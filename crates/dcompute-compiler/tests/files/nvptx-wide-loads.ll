; CHECK: load <4 x i32>, ptr addrspace(1) %x_place, align 16
; CHECK-NOT: load
; CHECK: ret void
define void @__dcompute_kernel(ptr addrspace(1) noalias readonly align 16 %points, i64 %i, ptr %out) {
entry:
  %x_place = getelementptr [4 x float], ptr addrspace(1) %points, i64 %i
  %y_place = getelementptr i8, ptr addrspace(1) %x_place, i64 4
  %x = load float, ptr addrspace(1) %x_place
  %y = load float, ptr addrspace(1) %y_place
  %is_near = fcmp olt float %x, %y
  br i1 %is_near, label %near, label %done
near:
  %w_place = getelementptr i8, ptr addrspace(1) %x_place, i64 12
  %w = load float, ptr addrspace(1) %w_place
  store float %w, ptr %out
  br label %done
done:
  ret void
}
