//! Exponentials, and the hyperbolic functions.

use super::{LN_2_PARTS, ROUNDER, add_exact_product, reciprocal, scale, two_to};
use crate::math::{hardware, polynomial};
use core::f32::consts::LOG2_E;

/// Splits `high + low` into `n * ln 2` and a rest, which it gives in two parts.
#[inline]
fn reduce(high: f32, low: f32) -> (i32, f32, f32) {
    let rounded = (high + low) * LOG2_E + ROUNDER;
    let (n, bits) = (rounded - ROUNDER, rounded.to_bits().wrapping_sub(ROUNDER.to_bits()));
    (bits as i32, add_exact_product(n, -LN_2_PARTS[0], high), low - n * LN_2_PARTS[1])
}

/// `exp(high + low)` as a factor near 1 and a power of two.
#[inline]
pub(super) fn exp_parts(high: f32, low: f32) -> (f32, i32) {
    let (n, high, low) = reduce(high, low);
    let r = high + low;
    let series =
        polynomial!(r; 0.499_999_94, 0.166_665_21, 0.041_668_28, 0.008_368_69, 0.001_381_947_7);
    (1.0 + (r + r * r * series), n)
}

/// `exp(high + low)`, where `low` is far smaller than `high`, or below 1.
#[inline]
pub(super) fn exp_of_sum(high: f32, low: f32) -> f32 {
    let (factor, n) = exp_parts(high, low);
    if high.abs() < 86.0 {
        return f32::from_bits(factor.to_bits().wrapping_add((n as u32) << 23));
    }
    core::hint::cold_path();
    match high {
        120.0.. => f32::INFINITY,
        ..-120.0 => 0.0,
        _ => scale(factor, n),
    }
}

#[inline]
pub fn exp(x: f32) -> f32 {
    if hardware::is_strict() {
        return exp_of_sum(x, -0.0);
    } else if hardware::is_fast() {
        return hardware::fast_exp2(x * LOG2_E);
    }
    // The hardware takes what is left after a power of two is split off.
    #[expect(clippy::manual_clamp, reason = "these are one instruction each")]
    let rounded = x.max(-87.0).min(87.0) * LOG2_E + (ROUNDER + 127.0);
    let n = rounded - (ROUNDER + 127.0);
    let rest = x - n * LN_2_PARTS[0] - n * LN_2_PARTS[1];
    hardware::fast_exp2(rest * LOG2_E) * f32::from_bits(rounded.to_bits() << 23)
}

#[inline]
pub fn exp2(x: f32) -> f32 {
    if hardware::is_fast() {
        return hardware::fast_exp2(x);
    } else if !hardware::is_strict() {
        // The hardware gives zero in place of a subnormal number.
        let (shift, factor) = if x < -126.0 { (64.0, two_to(-64)) } else { (0.0, 1.0) };
        return hardware::fast_exp2(x + shift) * factor;
    }
    let rounded = x.clamp(-160.0, 160.0) + ROUNDER;
    let r = x.clamp(-160.0, 160.0) - (rounded - ROUNDER);
    let factor = polynomial!(r;
        1.0, core::f32::consts::LN_2, 0.240_226_48, 0.055_503_596, 0.009_618_499, 0.001_339_097, 1.532_929_7e-4);
    scale(factor, rounded.to_bits().wrapping_sub(ROUNDER.to_bits()) as i32)
}

#[inline]
pub fn exp_m1(x: f32) -> f32 {
    let (n, high, low) = reduce(x.clamp(-20.0, 89.0), -0.0);
    let r = high + low;
    let series = polynomial!(r; 0.5, 0.166_666_66, 0.041_666_493, 0.008_333_543, 0.001_393_234_7, 1.976_423_4e-4);
    let tail = low + r * r * series;
    match n {
        _ if x.abs() < two_to(-25) => x,
        ..2 => (two_to(n) - 1.0 + two_to(n) * high) + two_to(n) * tail,
        _ => scale((1.0 - two_to(-n.min(24)) * f32::from(n <= 24)) + (high + tail), n),
    }
}

/// `exp(x) / 2 + sign * exp(-x) / 2`, for an `x` that is not negative.
#[inline]
fn halves(x: f32, sign: f32) -> f32 {
    let (factor, n) = exp_parts(if x > 90.0 { 90.0 } else { x }, -0.0);
    scale(
        factor + sign * reciprocal(factor) * two_to(n.min(30).wrapping_mul(-2)),
        n.wrapping_sub(1),
    )
}

#[inline]
pub fn sinh(x: f32) -> f32 {
    let (a, s) = (x.abs(), x * x);
    let series = polynomial!(s; 0.166_666_67, 0.008_333_311, 1.984_263_5e-4, 2.783_925e-6);
    if a < 1.0 { a + a * (s * series) } else { halves(a, -1.0) }.copysign(x)
}

#[inline]
pub fn cosh(x: f32) -> f32 {
    halves(x.abs(), 1.0)
}

#[inline]
pub fn tanh(x: f32) -> f32 {
    if hardware::is_fast() {
        return hardware::fast_tanh(x);
    }
    let (a, s) = (x.abs(), x * x);
    // From 10 on the result is 1.
    let power = if hardware::is_strict() {
        let (factor, n) = exp_parts(2.0 * a.min(10.0), -0.0);
        f32::from_bits(factor.to_bits().wrapping_add((n as u32) << 23))
    } else {
        hardware::fast_exp2(a.min(10.0) * (2.0 * LOG2_E))
    };
    let far = 1.0 - 2.0 * reciprocal(power + 1.0);
    let series =
        polynomial!(s; -0.333_333, 0.133_319_41, -0.053_785_298, 0.020_800_98, -0.005_900_992_5);
    if a >= 0.6 { far } else { a + a * (s * series) }.copysign(x)
}
