//! Situation 18: `noalias` would let a load move across the barrier.

use dcompute::prelude::*;

// IR: define void @__dcompute_kernel(
// IR-NOT: noalias
// IR-SAME: {{$}}

// SPIRV: OpControlBarrier
// SPIRV-NOT: OpControlBarrier
#[kernel(block = 2)]
pub fn neighbours(data: Global<u32>) {
    data.store(local_id().x, 1);
    barrier();
    data.store(local_id().x + 2, data.load(local_id().x ^ 1));
}
