; Each level is five times the last, so the copies of the sixth would pass the limit.
; CHECK: @level5() #0 {
; CHECK: @level6() {
; CHECK: @level7() #0 {
; CHECK-NEXT: call void @level6(){{$}}
; CHECK: #0 = { alwaysinline }
declare void @work()

define internal void @leaf() alwaysinline {
  call void @work()
  ret void
}

define internal void @level1() alwaysinline {
  call void @leaf() alwaysinline
  call void @leaf() alwaysinline
  call void @leaf() alwaysinline
  call void @leaf() alwaysinline
  call void @leaf() alwaysinline
  ret void
}

define internal void @level2() alwaysinline {
  call void @level1() alwaysinline
  call void @level1() alwaysinline
  call void @level1() alwaysinline
  call void @level1() alwaysinline
  call void @level1() alwaysinline
  ret void
}

define internal void @level3() alwaysinline {
  call void @level2() alwaysinline
  call void @level2() alwaysinline
  call void @level2() alwaysinline
  call void @level2() alwaysinline
  call void @level2() alwaysinline
  ret void
}

define internal void @level4() alwaysinline {
  call void @level3() alwaysinline
  call void @level3() alwaysinline
  call void @level3() alwaysinline
  call void @level3() alwaysinline
  call void @level3() alwaysinline
  ret void
}

define internal void @level5() alwaysinline {
  call void @level4() alwaysinline
  call void @level4() alwaysinline
  call void @level4() alwaysinline
  call void @level4() alwaysinline
  call void @level4() alwaysinline
  ret void
}

define internal void @level6() alwaysinline {
  call void @level5() alwaysinline
  call void @level5() alwaysinline
  call void @level5() alwaysinline
  call void @level5() alwaysinline
  call void @level5() alwaysinline
  ret void
}

define internal void @level7() alwaysinline {
  call void @level6() alwaysinline
  call void @level6() alwaysinline
  call void @level6() alwaysinline
  call void @level6() alwaysinline
  call void @level6() alwaysinline
  ret void
}
