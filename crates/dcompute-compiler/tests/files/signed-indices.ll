; CHECK: %place = getelementptr inbounds float
; CHECK: %other_place = getelementptr {{(nusw )?}}float
define void @__dcompute_kernel(ptr %middle, i8 %i) {
  %fits = add nsw i8 %i, 1
  %index = sext i8 %fits to i64
  %place = getelementptr inbounds float, ptr %middle, i64 %index
  store float 1.0, ptr %place
  %wraps = add i8 %i, 100
  %other_index = sext i8 %wraps to i64
  %other_place = getelementptr inbounds float, ptr %middle, i64 %other_index
  store float 2.0, ptr %other_place
  ret void
}
