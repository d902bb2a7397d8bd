; A result, an argument, and a borrowed array. LLVM numbers the array's registers before the argument's.
; CHECK: [[ARRAY:%.*]] = load ptr
; CHECK: [[FIRST:%.*]] = load i32, ptr [[ARRAY]]
; CHECK: [[IN:%.*]] = load i64, ptr %arguments
; CHECK: [[OUT:%.*]] = call { i16, i32, i32 } asm sideeffect "op $0, $3, {$1, $2}, %laneid; ", "=h,=r,=r,l,1,2,~{memory}"(i64 [[IN]], i32 [[FIRST]], i32
; CHECK: [[NEW:%.*]] = extractvalue { i16, i32, i32 } [[OUT]], 1
; CHECK-NEXT: store i32 [[NEW]], ptr [[ARRAY]]
%Operands = type { ptr, i64, ptr, i64 }
%Operand = type { i64, i64, i64, i64 }

@text = private constant [24 x i8] c"op %0, %1, %2, %%laneid;"
@result = private constant %Operand { i64 0, i64 2, i64 0, i64 0 }
@outputs = private constant %Operands { ptr null, i64 0, ptr @result, i64 1 }
@wide = private constant %Operand { i64 0, i64 8, i64 0, i64 0 }
@earlier = private constant %Operands { ptr null, i64 0, ptr @wide, i64 1 }
@array = private constant %Operand { i64 8, i64 4, i64 2, i64 1 }
@inputs = private constant %Operands { ptr @earlier, i64 1, ptr @array, i64 1 }

declare void @__dcompute_ptx(ptr, i64, ptr, ptr, ptr, ptr)

define void @run(ptr %results, ptr %arguments) {
  call void @__dcompute_ptx(ptr @text, i64 24, ptr @outputs, ptr %results, ptr @inputs, ptr %arguments)
  ret void
}
