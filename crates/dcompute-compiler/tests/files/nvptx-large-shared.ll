; The arrays lie in the order of their alignments, and the launch-sized memory follows them.
; CHECK: @__dcompute_all_shared = external addrspace(3) global [0 x i8], align 64
; CHECK: store i32 1, ptr addrspace(3) getelementptr inbounds (i8, ptr addrspace(3) @__dcompute_all_shared, i64 50000)
; CHECK: store i32 2, ptr addrspace(3) @__dcompute_all_shared
; CHECK: store i32 3, ptr addrspace(3) getelementptr inbounds (i8, ptr addrspace(3) @__dcompute_all_shared, i64 50016)
@__dcompute_launch_shared = external addrspace(3) global [0 x i8], align 16
@small = internal addrspace(3) global [4 x i8] undef, align 4
@large = internal addrspace(3) global [50000 x i8] undef, align 64

define void @__dcompute_kernel() {
  store i32 1, ptr addrspace(3) @small
  store i32 2, ptr addrspace(3) @large
  store i32 3, ptr addrspace(3) @__dcompute_launch_shared
  ret void
}
