; CHECK: [[ID:%.*]] = call i32 @__dcompute_local_id(i32 0)
; CHECK-NEXT: [[NEXT:%.*]] = add i32 [[ID]], 1
; CHECK-NEXT: br i1
; CHECK-COUNT-100: store i32 [[NEXT]]
; CHECK-NEXT: call i32 @__dcompute_local_id(i32 1)
declare i32 @__dcompute_local_id(i32)

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr %out, i1 %runs) {
  br i1 %runs, label %body, label %end
body:
; REPEAT
  %id.N = call i32 @__dcompute_local_id(i32 0)
  %next.N = add nuw i32 %id.N, 1
  store i32 %next.N, ptr %out
; END
  %rare = call i32 @__dcompute_local_id(i32 1)
  br label %end
end:
  ret void
}
