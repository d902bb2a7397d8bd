//! The device computes with what `black_box` gives, be it a number, a pair or an array.

use core::hint::black_box;
use dcompute::prelude::*;

// PTX-DAG: div.u32
// PTX-DAG: div.rn.f64
// PTX-DAG: popc.b32
// SPIRV-DAG: OpUDiv
// SPIRV-DAG: OpBitCount
#[kernel]
pub fn opaque(#[item] results: &mut [u32; 3]) {
    let (dividend, divisor) = black_box((9.0, 2.0f64));
    let [.., last] = black_box([1u32, 2, 3, 4, 5]);
    *results = [black_box(1000u32) / black_box(7), (dividend / divisor) as u32, last.count_ones()];
}
