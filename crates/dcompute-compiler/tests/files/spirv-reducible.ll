; Both entries share one phi at the new head, and `%local`, which lives within a round, gets none.
; CHECK-NOT: switch
; CHECK-NOT: phi
; CHECK: call i32 @left(i32 [[SHARED:%[^)]+]])
; CHECK-NOT: phi
; CHECK: call i32 @right(i32 [[SHARED]])
; CHECK-NOT: phi
; CHECK-COUNT-2: phi i32
; CHECK-NOT: phi
; CHECK-NOT: switch
declare i32 @left(i32)
declare i32 @right(i32)

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, i32 %start) {
entry:
  switch i32 %start, label %left [ i32 1, label %right ]
left:
  %a = phi i32 [ 10, %entry ], [ %sum, %again ]
  %from_left = call i32 @left(i32 %a)
  br label %right
right:
  %b = phi i32 [ 20, %entry ], [ %from_left, %left ]
  %local = call i32 @right(i32 %b)
  switch i32 %local, label %end [ i32 1, label %again ]
again:
  %sum = add i32 %local, %b
  br label %left
end:
  ret void
}
