; The sum that cannot wrap becomes an offset in bytes. The other stays in the index.
; CHECK: [[BASE:%.*]] = getelementptr {{.*}}ptr %values
; CHECK: [[NEXT:%.*]] = getelementptr {{.*}}i8, ptr [[BASE]], i64 4
; CHECK: store float 1.{{.*}}, ptr [[NEXT]]
; CHECK: %wraps = add i32 %i, 2
define void @__dcompute_kernel(ptr %values, i32 %i) {
  %fits = add nsw i32 %i, 1
  %index = sext i32 %fits to i64
  %place = getelementptr inbounds float, ptr %values, i64 %index
  store float 1.0, ptr %place
  %wraps = add i32 %i, 2
  %other_index = sext i32 %wraps to i64
  %other_place = getelementptr float, ptr %values, i64 %other_index
  store float 2.0, ptr %other_place
  ret void
}
