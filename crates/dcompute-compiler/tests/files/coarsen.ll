; Four items' loads stand together. Near the launch's end, the items take turns in the original code.
; PARAMETERS: ItemMut
; CHECK: [[OWN:%.*]] = call i32 @__dcompute_block_id(i32 0)
; CHECK: mul i32 [[OWN]], 4
; CHECK-COUNT-4: load float
; CHECK-COUNT-4: store float
; CHECK: phi i32
; CHECK: icmp ult i32 {{.*}}, %count
; CHECK: load float
; CHECK: store float
; CHECK: icmp ult i32 {{.*}}, 4
declare i32 @__dcompute_block_id(i32) speculatable memory(none)

define void @__dcompute_kernel(ptr readonly byval([56 x i8]) align 8 %header, ptr %items, i32 %count) {
  %block = call i32 @__dcompute_block_id(i32 0)
  %exists = icmp ult i32 %block, %count
  br i1 %exists, label %work, label %done
work:
  %place = getelementptr float, ptr %items, i32 %block
  %item = load float, ptr %place
  %twice = fadd float %item, %item
  store float %twice, ptr %place
  br label %done
done:
  ret void
}
