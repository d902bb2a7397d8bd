; CHECK: call i32 @vk.load.read_only.32(
; CHECK: call void @vk.store.shared.32(
; CHECK: call void @vk.store.private.32(
; CHECK-COUNT-2: call void @vk.store.global.16(
; CHECK-NOT: br
@tile = internal addrspace(3) global [64 x i8] undef, align 4

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr addrspace(1) noalias readonly %input, ptr addrspace(1) %output, i64 %index) {
  %local = alloca [16 x i32]
  %word = load i32, ptr addrspace(1) %input
  %cell = getelementptr i32, ptr addrspace(3) @tile, i64 %index
  store i32 %word, ptr addrspace(3) %cell
  %slot = getelementptr i32, ptr %local, i64 %index
  store i32 %word, ptr %slot
  store i32 %word, ptr addrspace(1) %output, align 2
  ret void
}
