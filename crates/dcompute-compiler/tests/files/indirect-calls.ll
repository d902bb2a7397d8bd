; CHECK: @table = {{.*}}[ptr inttoptr (i64 {{[0-9]+}} to ptr), ptr inttoptr (i64 {{[0-9]+}} to ptr)]
; CHECK-NOT: call i32 %
; CHECK: switch
; CHECK-DAG: call i32 @one()
; CHECK-DAG: call i32 @two()
@table = internal constant [2 x ptr] [ptr @one, ptr @two]

define internal i32 @one() {
  ret i32 1
}

define internal i32 @two() {
  ret i32 2
}

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, i64 %index, ptr %out) {
  %entry = getelementptr ptr, ptr @table, i64 %index
  %function = load ptr, ptr %entry
  %result = call i32 %function()
  store i32 %result, ptr %out
  ret void
}
