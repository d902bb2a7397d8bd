; CHECK: = {{.*}}addrspace(3) externally_initialized global [16 x i8] {{.*}}align 4
; CHECK-NOT: addrspace(3) externally_initialized global
@site = private constant [1 x i8] c"a"

declare i32 @__dcompute_block_size(i32)
declare i32 @__dcompute_local_id(i32)
declare ptr @__dcompute_shared(ptr, i64, i64)

; CHECK: [[X:%.*]] = call range(i32 0, 64) i32 @__dcompute_local_id(i32 0)
; CHECK-NEXT: store i32 [[X]]
; CHECK-NEXT: store i32 0
; CHECK-NEXT: store i32 64
define void @__dcompute_entry() {
  %array = call ptr @__dcompute_shared(ptr @site, i64 16, i64 4)
  %same = call ptr @__dcompute_shared(ptr @site, i64 16, i64 4)
  %x = call i32 @__dcompute_local_id(i32 0)
  %y = call i32 @__dcompute_local_id(i32 1)
  %size = call i32 @__dcompute_block_size(i32 0)
  store i32 %x, ptr %array
  store i32 %y, ptr %same
  store i32 %size, ptr %same
  ret void
}
