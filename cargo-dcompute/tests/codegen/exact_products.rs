//! Strict floats fuse only the three products of `sin` that are exact.

use dcompute::prelude::*;

// PTX-COUNT-3: fma.rn.f32
// PTX-NOT: fma

// SPIRV-NOT: Fma
#[kernel]
pub fn exact_products(angles: &[f32], sines: Global<f32>) {
    sines.store(0, angles[0].sin());
}
