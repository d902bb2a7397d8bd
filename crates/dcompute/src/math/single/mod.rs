//! The `f32` functions, in `f32` and integers alone.
//!
//! Each reduces its argument to a short interval, and evaluates a minimax polynomial there. They use
//! only operations that every back end rounds correctly, and so give the same bits everywhere.
//!
//! Under `float = "contract"` the compiler may fuse any product with a sum. So no step relies on how a
//! product rounds: where more than 24 bits are needed, a factor is cut to its [`head`], and the product
//! is exact.

mod angles;
mod exponentials;
mod logarithms;
mod powers;
mod special;

pub use super::shared::for_f32::*;
pub use {angles::*, exponentials::*, logarithms::*, powers::*, special::*};

/// Adding it to a number below 2^22 leaves the nearest integer in the lowest bits of the sum.
const ROUNDER: f32 = 12_582_912.0;

/// `ln 2` in two parts. The product of the first with an exponent is exact.
const LN_2_PARTS: [f32; 2] = [0.693_145_75, 1.428_606_8e-6];

/// The leading 12 bits of `x`.
#[inline]
fn head(x: f32) -> f32 {
    f32::from_bits(x.to_bits() & !0xfff)
}

/// `x * y + z`, where the product is exact. Fusing it then changes no bit, so even strict floats allow that.
#[inline]
fn add_exact_product(x: f32, y: f32, z: f32) -> f32 {
    if super::hardware::is_strict() { super::hardware::maybe_fused(x, y, z) } else { x * y + z }
}

/// 2 to the power `n`, which must lie from -126 to 127.
#[inline]
fn two_to(n: i32) -> f32 {
    f32::from_bits((n.wrapping_add(127) as u32) << 23)
}

/// `x * 2^n`, for an `x` near 1 and an `n` from -250 to 254.
#[inline]
fn scale(x: f32, n: i32) -> f32 {
    x * two_to(n >> 1) * two_to(n.wrapping_sub(n >> 1))
}

/// `1 / x`, for an `x` of moderate size. Unless floats are strict, it may be off by 1 ULP.
#[inline]
fn reciprocal(x: f32) -> f32 {
    if super::hardware::is_strict() { 1.0 / x } else { super::hardware::fast_reciprocal(x) }
}
