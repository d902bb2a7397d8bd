; The loop of `iter().step_by(256)` over floats.
; CHECK: [[REST:%.*]] = freeze i64
; CHECK: sub i64 [[REST]], 1021
; CHECK: udiv i64 {{.*}}, 1024
; CHECK: [[LEFT:%.*]] = phi i64 [ {{.*}}, %entry ], [ [[NEXT:%.*]], %loop ]
; CHECK: [[AGAIN:%.*]] = icmp ne i64 [[NEXT]], 0
; CHECK: br i1 [[AGAIN]]
define void @__dcompute_kernel(ptr %start, i64 %end) {
entry:
  br label %loop
loop:
  %pointer = phi ptr [ %start, %entry ], [ %next, %loop ]
  %next = getelementptr i8, ptr %pointer, i64 1024
  %after = getelementptr i8, ptr %pointer, i64 1028
  %address = ptrtoint ptr %after to i64
  %rest = sub nuw i64 %end, %address
  %again = icmp ugt i64 %rest, 1020
  br i1 %again, label %loop, label %done
done:
  ret void
}
