; Of two arrays that are too large together, only the larger moves to the scratch memory.
; PASSES:
; TARGET: spirv-vulkan
; PARAMETERS: Global
; CHECK-DAG: BuiltIn NumWorkgroups
; CHECK-DAG: SpecId 5
; CHECK-DAG: SpecId 6
; CHECK-NOT: OpConstant {{%[0-9]+}} 3000{{$}}
; CHECK: [[LENGTH:%[0-9]+]] = OpConstant {{%[0-9]+}} 1000{{$}}
; CHECK: OpTypeArray {{%[0-9]+}} [[LENGTH]]
; CHECK-NOT: OpConstant {{%[0-9]+}} 3000{{$}}
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr addrspace(1) %output, i64 %index) {
  %small = alloca [1000 x i32]
  %large = alloca [3000 x i32]
  %in_small = getelementptr i32, ptr %small, i64 %index
  %in_large = getelementptr i32, ptr %large, i64 %index
  store i32 1, ptr %in_small
  store i32 2, ptr %in_large
  %first = load i32, ptr %small
  %second = load i32, ptr %large
  %sum = add i32 %first, %second
  store i32 %sum, ptr addrspace(1) %output
  ret void
}
