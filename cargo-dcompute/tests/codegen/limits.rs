//! NVIDIA's compilers must not see the two limits together, or they would take a NaN to 0.

use dcompute::prelude::*;

// PTX: min.f32 [[CAPPED:%r[0-9]+]],
// PTX: add.rn.f32 %same, [[CAPPED]], 0f80000000; max.f32

// SPIRV: NMin %{{[0-9]+}} %{{[0-9]+}}{{$}}
#[kernel]
pub fn limits(#[item] x: &mut f32) {
    *x = x.min(1.0).max(0.0);
}
