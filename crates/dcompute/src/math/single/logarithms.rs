//! Logarithms, and the inverse hyperbolic functions.

use super::{LN_2_PARTS, add_exact_product, head, reciprocal, sqrt, two_to};
use crate::math::{hardware, polynomial};
use core::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, LOG10_2, LOG10_E};

/// The `n` for which `x / 2^n` lies between `sqrt(1/2)` and `sqrt(2)`, at the place of a float's exponent.
#[inline]
fn nearest_exponent(x: f32) -> i32 {
    (x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) & 0xff80_0000) as i32
}

/// Splits a positive finite `x` into `n` and `f`, so that it is `2^n * (1 + f)` with `f` near zero.
#[inline]
fn split(x: f32) -> (f32, f32) {
    // The bits of a subnormal number count units of 2^-149.
    let is_subnormal = x.to_bits() < f32::MIN_POSITIVE.to_bits();
    let (x, shift) = if is_subnormal { (x.to_bits() as f32, -149.0) } else { (x, 0.0) };
    let n = nearest_exponent(x);
    let factor = f32::from_bits(x.to_bits().wrapping_sub(n as u32));
    (add_exact_product(n as f32, two_to(-23), shift), factor - 1.0)
}

/// `ln(1 + f) - f`
#[inline]
fn curvature(f: f32) -> f32 {
    let series = polynomial!(f; -0.499_999_88, 0.333_333_25, -0.250_016, 0.200_020_02, -0.166_087_54,
        0.141_811_45, -0.132_447_5, 0.129_092_81, -0.076_237_58);
    f * series * f
}

/// `ln(2^n * (1 + f)) + tiny`
#[inline]
fn join(n: f32, f: f32, tiny: f32) -> f32 {
    add_exact_product(n, LN_2_PARTS[0], f + (curvature(f) + (n * LN_2_PARTS[1] + tiny)))
}

/// `logarithm`, unless `x` is zero, negative or not finite.
#[inline]
fn unless_special(x: f32, logarithm: f32) -> f32 {
    match x.to_bits() {
        1..0x7f80_0000 => logarithm,
        0 | 0x8000_0000 => f32::NEG_INFINITY,
        0x7f80_0000 => x,
        _ => f32::NAN,
    }
}

#[inline]
pub fn ln(x: f32) -> f32 {
    if hardware::is_fast() {
        return hardware::fast_log2(x) * LN_2;
    }
    let (n, f) = split(x);
    unless_special(x, join(n, f, -0.0))
}

#[inline]
pub fn log2(x: f32) -> f32 {
    if hardware::is_fast() {
        return hardware::fast_log2(x);
    }
    let (n, f) = split(x);
    let [high, low] = [1.442_871_1, -1.760_528_5e-4];
    let rest = ((f - head(f)) + curvature(f)) * LOG2_E + head(f) * low;
    unless_special(x, n + add_exact_product(head(f), high, rest))
}

#[inline]
pub fn log10(x: f32) -> f32 {
    if hardware::is_fast() {
        return hardware::fast_log2(x) * LOG10_2;
    }
    let (n, f) = split(x);
    let ([high, low], [n_high, n_low]) =
        ([0.434_326_17, -3.168_997e-5], [0.301_033_02, -3.024_355_5e-6]);
    let rest = ((f - head(f)) + curvature(f)) * LOG10_E + head(f) * low + n * n_low;
    unless_special(x, add_exact_product(n, n_high, add_exact_product(head(f), high, rest)))
}

#[inline]
pub fn ln_1p(x: f32) -> f32 {
    // The sum only chooses the exponent, so its rounding does no harm.
    let (sum, n) = (1.0 + x, nearest_exponent(1.0 + x));
    let scaled = f32::from_bits(x.to_bits().wrapping_sub(n as u32));
    let shift = two_to(-(n >> 23).min(126)) - 1.0;
    let f = scaled + shift;
    let logarithm = join(n as f32 * two_to(-23), f, scaled - (f - shift));
    if x.abs() < two_to(-25) { x } else { unless_special(sum, logarithm) }
}

/// The logarithm of a positive finite `x` to 30 bits, as a [`head`] and a rest.
#[inline]
pub(super) fn ln_parts(x: f32) -> (f32, f32) {
    // `ln(1 + f) = 2 * atanh(s)`, where `s = f / (2 + f)`.
    let (n, f) = split(x);
    let (inverse, divisor) = (reciprocal(2.0 + f), head(2.0 + f));
    let high = head(f * inverse);
    let low = ((f - high * divisor) - high * (f - (divisor - 2.0))) * inverse;
    let square = high * high;
    let series = polynomial!(square; 0.666_666_6, 0.400_009_72, 0.284_987_93, 0.242_788_21);
    // The derivative of `atanh` is `1 + s^2 + s^4 + ...`.
    let slope = 2.0 + (square + high * low) * (2.0 + square * (2.0 + 2.06 * square));
    let rest = (low * slope + n * LN_2_PARTS[1]) + high * (square * series);
    let sum = head(n * LN_2_PARTS[0] + (2.0 * high + rest));
    (sum, (n * LN_2_PARTS[0] - sum + 2.0 * high) + rest)
}

/// Past it, `sqrt(x^2 + 1)` and `sqrt(x^2 - 1)` round to `x`.
const LARGE: f32 = 65_536.0;

#[inline]
pub fn asinh(x: f32) -> f32 {
    let a = x.abs();
    let (sum, doubling) =
        if a > LARGE { (a - 1.0, LN_2) } else { (a + a * a / (1.0 + sqrt(1.0 + a * a)), 0.0) };
    (ln_1p(sum) + doubling).copysign(x)
}

#[inline]
pub fn acosh(x: f32) -> f32 {
    let t = x - 1.0;
    let (sum, doubling) = if x > LARGE { (t, LN_2) } else { (t + sqrt(t * t + 2.0 * t), 0.0) };
    if t < 0.0 { f32::NAN } else { ln_1p(sum) + doubling }
}

#[inline]
pub fn atanh(x: f32) -> f32 {
    let a = x.abs();
    (0.5 * ln_1p(2.0 * a / (1.0 - a))).copysign(x)
}
