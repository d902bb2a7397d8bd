//! `f16` and `bf16`, and the dot product of bytes.

use core::sync::atomic::Ordering::Relaxed;
use dcompute::{bf16, f16, prelude::*};

#[kernel]
pub fn widen_halves(#[item] half: &u16, #[item] floats: &mut [f32; 2]) {
    *floats = [f16::from_bits(*half).to_f32(), bf16::from_bits(*half).to_f32()];
}

#[kernel]
pub fn narrow_to_halves(#[item] float: &f32, #[item] halves: &mut [u16; 2]) {
    *halves = [f16::from_f32(*float).to_bits(), bf16::from_f32(*float).to_bits()];
}

#[kernel(instances(f16, bf16))]
pub fn half_arithmetic<H>(#[item] inputs: &[H; 3], #[item] results: &mut [H; 8])
where
    H: HalfFloat
        + core::ops::Add<Output = H>
        + core::ops::Sub<Output = H>
        + core::ops::Mul<Output = H>
        + core::ops::Div<Output = H>,
{
    let [x, y, z] = *inputs;
    *results = [x + y, x - y, x * y, x / y, x * y + z, x.mul_add(y, z), x.sqrt(), math::exp(x)];
}

/// Neighbours that do the same should be packed.
#[kernel]
pub fn scale_halves(factor: f16, #[item] values: &mut [f16; 8]) {
    *values = values.map(|value| value * factor);
}

/// Each thread adds 1 to a counter of each type, and the first also adds the sum of 1 over its block.
#[kernel(block = 64)]
pub fn count_in_halves(small: &[AtomicF16], wide: &[AtomicBf16]) {
    let (sum, own) = (block::sum(f16::ONE), AtomicF16::default());
    own.fetch_add(subgroup::max(f16::ONE), Relaxed);
    small[local_index() % 3]
        .fetch_add(if local_index() == 0 { sum + f16::ONE } else { own.load(Relaxed) }, Relaxed);
    wide[local_index() % 3].fetch_add(bf16::ONE, Relaxed);
}

#[kernel]
pub fn dots(#[item] words: &[u32; 3], #[item] results: &mut [u32; 2]) {
    let [a, b, sum] = *words;
    let signed = math::dot4::<i8>(bytemuck::cast(a), bytemuck::cast(b), sum.cast_signed());
    *results = [signed.cast_unsigned(), math::dot4(a.to_le_bytes(), b.to_le_bytes(), sum)];
}
