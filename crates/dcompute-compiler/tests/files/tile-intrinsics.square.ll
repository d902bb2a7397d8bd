; Each of the two warps takes half of the columns, and so reads 3 cells in place of 5.
; PARAMETERS: TileMut
; CHECK: ret i32 2
declare i32 @__dcompute_tile_ways()
declare void @__dcompute_divide_ways(i32)
declare void @__dcompute_tile_product(i32, i32, i32, i1)

define i32 @ways() {
  call void @__dcompute_divide_ways(i32 4)
  call void @__dcompute_tile_product(i32 0, i32 16, i32 64, i1 false)
  %ways = call i32 @__dcompute_tile_ways()
  ret i32 %ways
}
