; A cycle with two entries lies within another, and one entry heads a loop, which stays as it is.
; PASSES: spirv-reducible
; CHECK: spin:
; CHECK-NEXT: phi i32 [ %step, %spin ], [
; CHECK: br i1 %spins, label %spin, label
; CHECK-COUNT-2: icmp eq i32
; CHECK-NOT: icmp
declare i1 @test()

define void @__dcompute_kernel(ptr byval([56 x i8]) align 8 %header, i1 %which) {
entry:
  br i1 %which, label %spin, label %fork
spin:
  %round = phi i32 [ 0, %entry ], [ %step, %spin ], [ 5, %last ]
  %step = add i32 %round, 1
  %spins = call i1 @test()
  br i1 %spins, label %spin, label %fork
fork:
  %side = call i1 @test()
  br i1 %side, label %one, label %other
one:
  br label %other
other:
  %stays = call i1 @test()
  br i1 %stays, label %one, label %last
last:
  %again = call i1 @test()
  br i1 %again, label %spin, label %end
end:
  ret void
}
