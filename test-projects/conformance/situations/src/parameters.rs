//! Arguments and launch shapes.

use bytemuck::{AnyBitPattern, CheckedBitPattern};
use dcompute::prelude::*;

#[derive(Clone, Copy, AnyBitPattern)]
#[repr(C)]
pub struct Rgb(pub u8, pub u8, pub u8);

#[derive(Clone, Copy, Debug, PartialEq, AnyBitPattern)]
#[repr(C)]
pub struct Padded(pub u8, pub u64, pub u16);

#[derive(Clone, Copy, AnyBitPattern)]
#[repr(C, align(16))]
pub struct Aligned(pub u32, pub u8);

#[derive(Clone, Copy, AnyBitPattern)]
#[repr(C, align(512))]
pub struct Page(pub u64);

#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u8)]
pub enum Mode {
    Off = 3,
    On = 200,
}

#[derive(Clone, Copy, AnyBitPattern)]
#[repr(C)]
pub struct Kibibyte(pub [u32; 256]);

#[kernel(block = 1)]
#[expect(clippy::too_many_arguments, reason = "that is the test")]
pub fn echo_values(
    a: u8,
    rgb: Rgb,
    b: u16,
    padded: Padded,
    c: u8,
    floats: [f32; 5],
    d: i8,
    aligned: Aligned,
    e: u8,
    wide: u128,
    flag: bool,
    _nothing: (),
    mode: Mode,
    f: u16,
    large: Kibibyte,
    g: u8,
    out: Global<u64>,
) {
    let scalars = [a.into(), b.into(), c.into(), d as u64, e.into(), f.into(), g.into()];
    let small =
        [rgb.0.into(), rgb.1.into(), rgb.2.into(), padded.0.into(), padded.1, padded.2.into()];
    let rest = [
        aligned.0.into(),
        aligned.1.into(),
        wide as u64,
        (wide >> 64) as u64,
        flag.into(),
        mode as u64,
    ];
    let all = scalars.into_iter().chain(small).chain(rest).chain(floats.map(|x| x as u64));
    for (index, value) in all.chain(large.0.iter().map(|&word| word.into())).enumerate() {
        out.store(index, value);
    }
}

/// Few enough bytes to be pushed, at odd offsets.
#[kernel]
pub fn echo_small_values(a: u8, rgb: Rgb, b: u8, other: Rgb, c: u16, #[item] out: &mut [u16; 9]) {
    let bytes = [a, rgb.0, rgb.1, rgb.2, b, other.0, other.1, other.2];
    *out = core::array::from_fn(|index| bytes.get(index).map_or(c, |&byte| byte.into()));
}

#[kernel(block = 1)]
pub fn misalignment(pages: &[Page], #[item] remainder: &mut u64) {
    *remainder = core::hint::black_box(pages.as_ptr()).addr() as u64 % 512 + pages[1].0;
}

#[kernel]
pub fn increment(#[item] value: &mut u32) {
    *value += 1;
}

#[kernel]
pub fn copy(from: &[Padded], to: Global<Padded>) {
    if let Some(&value) = from.get(global_id().x) {
        to.store(global_id().x, value);
    }
}

#[kernel(block = [2, 1, 2])]
pub fn positions(#[item] position: &mut [u32; 3]) {
    let id = global_id();
    assert_eq!(id.x, block_id().x * block_size().x + local_id().x);
    assert!(block_id().y < block_count().y);
    *position = [id.x, id.y, id.z].map(|axis| axis as u32);
}

/// Writes each thread's number at `thread * stride`.
#[kernel]
pub fn scatter(count: usize, stride: usize, bytes: Global<u8>) {
    if global_id().x < count {
        bytes.store(global_id().x * stride, global_id().x as u8 + 1);
    }
}

#[kernel]
pub fn sample(stride: usize, bytes: &[u8], #[item] found: &mut u8) {
    *found = bytes[global_id().x * stride];
}

#[kernel]
pub fn größe(threads: u32, #[item] r#type: &mut u32) {
    *r#type = threads;
}

/// A driver may have a function of this name.
#[kernel]
pub fn printf(#[item] out: &mut usize) {
    *out = global_index() + 1;
}

/// PoCL has a variable of this name.
#[kernel]
pub fn _local_id_x(#[item] out: &mut usize) {
    *out = global_index() + 2;
}

#[kernel(float = "contract")]
pub fn inverse_length(#[item] vector: &[f32; 2], #[item] result: &mut f32) {
    *result = (vector[0] * vector[0] + vector[1] * vector[1]).rsqrt();
}

/// Subnormal inputs and results.
#[kernel]
pub fn tiny_floats(factor: f32, #[item] single: &mut f32, #[item] double: &mut f64) {
    *single *= factor;
    *double *= f64::from(factor);
}

/// Operations that the hardware does, and ones that Vulkan modules do in software.
#[kernel]
pub fn uses_of_a_tiny_float(x: f32, #[item] results: &mut [f32; 5]) {
    *results = [x * 0.5, f32::from(x > 0.0), math::sqrt(x), math::ceil(x), x / 0.001];
}
