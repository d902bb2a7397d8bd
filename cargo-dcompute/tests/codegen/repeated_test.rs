//! Situation 4: no optimiser may copy a barrier into the arms of a test.

use dcompute::prelude::*;

// RUSTC-COUNT-2: call {{.*}}barrier
// RUSTC-NOT: call {{.*}}6thread7barrier

// IR-COUNT-2: call void @__dcompute_barrier
// IR-NOT: call void @__dcompute_barrier
// IR: convergent

// PTX-COUNT-2: {{bar(rier)?.sync}}
// PTX-NOT: {{bar(rier)?.sync}}
#[kernel(block = 64)]
pub fn repeated_test(out: Global<u32>) {
    let (cell, is_first) = (shared!([u32; 2]), local_id().x == 0);
    if is_first {
        cell.store(0, 5);
    }
    barrier();
    if is_first {
        cell.store(1, cell.load(0) + 1);
    }
    barrier();
    out.store(local_id().x, cell.load(1));
}
