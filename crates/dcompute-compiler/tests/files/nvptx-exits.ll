; The check in the loop gets a report of its own.
; PASSES: report-panics nvptx-exits
; CHECK: cmpxchg
; CHECK: store i32 2,
; CHECK: cmpxchg
; CHECK: store i32 1,
declare void @__dcompute_panic(i32, ptr, i64, i64, i64, i64) noreturn
declare void @meet() convergent

define void @__dcompute_kernel(ptr readonly byval([56 x i8]) align 8 %header, ptr %data, i32 %length) {
entry:
  br label %loop
loop:
  %index = load volatile i32, ptr %data
  %fits = icmp ult i32 %index, %length
  br i1 %fits, label %latch, label %panic1
latch:
  %again = load volatile i1, ptr %data
  br i1 %again, label %loop, label %after
after:
  %is_empty = load volatile i1, ptr %data
  br i1 %is_empty, label %panic2, label %done
done:
  ret void
panic1:
  call void @__dcompute_panic(i32 1, ptr null, i64 0, i64 0, i64 0, i64 0)
  unreachable
panic2:
  call void @__dcompute_panic(i32 2, ptr null, i64 0, i64 0, i64 0, i64 0)
  unreachable
}
