//! A value that is set on only some paths still has one on all, as NVIDIA's Vulkan driver needs.

use dcompute::prelude::*;

// SPIRV-NOT: OpUndef
// SPIRV: OpVariable {{%[^ ]+}} Function {{%[^ ]+}}
// SPIRV-NOT: OpUndef
#[kernel]
pub fn unset_values(keys: &[u32], #[item] x: &mut u32) {
    let found = keys.iter().find_map(|&key| (key > *x).then(|| key.rotate_left(*x)));
    if let Some(value) = found {
        *x = value;
    }
}
