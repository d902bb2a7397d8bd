; CHECK: [[IN:%.*]] = load i64
; CHECK: [[OUT:%.*]] = call { i32, i16 } asm sideeffect "op $0, $1, $2, %laneid; ", "=r,=h,l,~{memory}"(i64 [[IN]])
; CHECK: extractvalue { i32, i16 } [[OUT]], 1
; CHECK-NEXT: getelementptr inbounds i8, ptr %words, i64 8
@text = private constant [24 x i8] c"op %0, %1, %2, %%laneid;"

declare void @__dcompute_ptx(ptr, i64, i64, i64, ptr)

define void @run(ptr %words) {
  call void @__dcompute_ptx(ptr @text, i64 24, i64 36, i64 8, ptr %words)
  ret void
}
