; The table's address is loaded from the uploaded data, and the small constant lies there.
; CHECK-NOT: @table
; CHECK-NOT: @small
; CHECK: [[FIELD:%.*]] = getelementptr {{.*}}%header, i64 8
; CHECK: load i64, ptr [[FIELD]]
; CHECK: load i64, ptr addrspace(1) {{.*}}!invariant.load
; CHECK: insertvalue { ptr, i64 }
; CHECK: %word = load i32, ptr %place, {{.*}}!invariant.load
; CHECK: %old = load i32, ptr %out, align 4{{$}}
@table = internal constant [200 x i32] zeroinitializer
@small = internal constant [2 x i32] [i32 1, i32 2]

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, i64 %index, ptr %out) {
  %place = getelementptr i32, ptr @table, i64 %index
  %word = load i32, ptr %place
  %old = load i32, ptr %out
  store { ptr, i64 } { ptr @small, i64 2 }, ptr %out
  ret void
}
