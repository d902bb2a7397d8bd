//! A loop with a `continue` stays one loop, and its array is cleared 16 bytes at a time.

use dcompute::prelude::*;

// IR-NOT: .outer

// PTX-NOT: st.local.b8
// PTX: st.local.v2.b64
#[kernel]
pub fn walk(nodes: &[[u32; 2]], #[item] x: &mut u32) {
    let (mut stack, mut top, mut leaves) = ([0u32; 64], 1, 0);
    while top > 0 {
        top -= 1;
        let [key, left] = nodes[stack[top] as usize];
        if key > *x {
            continue;
        }
        if left == 0 {
            leaves += 1;
        } else {
            (stack[top], stack[top + 1], top) = (left + 1, left, top + 2);
        }
    }
    *x = leaves;
}
