//! rustc leaves the `half` crate's conversions as calls, so that they become intrinsics.

use dcompute::{bf16, prelude::*};

// IR: call {{.*}}@__dcompute_widen_bf16
// IR: fmul float
// IR: call {{.*}}@__dcompute_narrow_to_bf16
#[kernel]
pub fn brain_floats(#[item] x: &mut bf16) {
    *x = *x * *x;
}
