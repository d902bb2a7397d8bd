; CHECK-NOT: switch
; CHECK: irr.guard:
declare i32 @work(i32)

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, i32 %start) {
  switch i32 %start, label %left [ i32 1, label %right ]
left:
  call i32 @work(i32 1)
  br label %right
right:
  %next = call i32 @work(i32 2)
  switch i32 %next, label %end [ i32 1, label %left ]
end:
  ret void
}
