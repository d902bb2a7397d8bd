; CHECK: %narrow = phi i16 [ 0, %entry ], [ %x, %some ]
; CHECK: %wide = phi i32 [ 0, %entry ], [ %y, %some ]
define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, i1 %is_some, i16 %x, i32 %y) {
entry:
  br i1 %is_some, label %some, label %end
some:
  br label %end
end:
  %narrow = phi i16 [ undef, %entry ], [ %x, %some ]
  %wide = phi i32 [ undef, %entry ], [ %y, %some ]
  ret void
}
