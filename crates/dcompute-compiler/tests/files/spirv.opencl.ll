; PASSES:
; TARGET: spirv-opencl
; CHECK: OpMemoryModel Physical64 OpenCL
; CHECK: OpEntryPoint Kernel {{.*}} "dcompute_example"
; CHECK: ContractionOff
; CHECK: LocalSize 64 1 1
; CHECK: [[GLOBAL:%[0-9]+]] = OpTypePointer CrossWorkgroup
; CHECK-COUNT-2: OpFunctionParameter [[GLOBAL]]
; CHECK: [[OUTPUT:%[0-9]+]] = OpFunctionParameter [[GLOBAL]]
; CHECK: OpConvertPtrToU {{.*}} [[OUTPUT]]
; CHECK: OpPhi
; CHECK: [[CELL:%[0-9]+]] = OpConvertUToPtr
; CHECK: OpStore [[CELL]] {{.*}}Aligned
; PARAMETERS: Global
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, ptr addrspace(1) %output, i64 %length) {
start:
  br label %body
body:
  %index = phi i64 [ 0, %start ], [ %next, %body ]
  %cell = getelementptr i32, ptr addrspace(1) %output, i64 %index
  store i32 5, ptr addrspace(1) %cell
  %next = add i64 %index, 1
  %is_done = icmp eq i64 %next, %length
  br i1 %is_done, label %end, label %body
end:
  ret void
}
