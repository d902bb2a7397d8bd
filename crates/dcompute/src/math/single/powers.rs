//! Powers and roots.

use super::{exp_of_sum, head, ln_parts, sqrt, trunc, two_to};
use crate::math::{hardware, polynomial};
use core::hint::cold_path;

#[inline]
pub fn powf(x: f32, y: f32) -> f32 {
    let a = x.abs();
    let magnitude = if hardware::is_fast() {
        hardware::fast_exp2(y * hardware::fast_log2(a))
    } else {
        let (high, low) = ln_parts(a);
        exp_of_sum(head(y) * high, (y - head(y)) * high + y * low)
    };
    // The hardware's functions need no help with an exponent that is not finite, unless the base is 1.
    let is_ordinary = match hardware::is_fast() {
        true => (0x80_0000..0x7f80_0000).contains(&x.to_bits()) & (x != 1.0),
        false => (1..0x7f80_0000).contains(&x.to_bits()) & y.is_finite(),
    };
    if is_ordinary {
        return magnitude;
    }
    cold_path();
    unusual_power(x, y, magnitude)
}

/// The rules of IEEE 754 for a base that is not positive, and for arguments that are not finite.
#[inline]
fn unusual_power(x: f32, y: f32, magnitude: f32) -> f32 {
    let (a, is_whole) = (x.abs(), trunc(y) == y);
    let is_ordinary = (1..0x7f80_0000).contains(&a.to_bits());
    let magnitude = if (y == 0.0) | (x == 1.0) | (a == 1.0) & y.is_infinite() {
        1.0
    } else if x.is_nan() | y.is_nan() | is_ordinary & (x < 0.0) & !is_whole {
        f32::NAN
    } else if is_ordinary & y.is_finite() {
        magnitude
    } else if (a > 1.0) == (y > 0.0) {
        f32::INFINITY
    } else {
        0.0
    };
    let is_odd = is_whole & (trunc(0.5 * y) != 0.5 * y);
    if is_odd { magnitude.copysign(x) } else { magnitude }
}

/// With strict floats the result is correctly rounded, so both ways to it give the same bits.
#[inline]
pub fn rsqrt(x: f32) -> f32 {
    if !hardware::is_strict() {
        hardware::rsqrt(x)
    } else if hardware::fuses(x) != 0 {
        refine_rsqrt(x, hardware::rsqrt(x))
    } else {
        correct_rsqrt(x, 1.0 / sqrt(x))
    }
}

/// One step of Halley's method, from the exact error `1 - x * estimate^2`.
#[inline]
fn refine_rsqrt(x: f32, estimate: f32) -> f32 {
    use hardware::fused;
    let root = x * estimate;
    let error = fused(-fused(x, estimate, -root), estimate, fused(-root, estimate, 1.0));
    // The error is a NaN for a zero or an infinity, whose estimate is right and stays.
    let error = error.min(1.0);
    fused(fused(error, 0.375, 0.5), estimate * error, estimate)
}

/// Chooses among `estimate` and its two neighbours, by testing the midpoints in integers.
#[inline]
fn correct_rsqrt(x: f32, estimate: f32) -> f32 {
    let mantissa = |bits: u32| i64::from(bits & 0x7f_ffff | 1 << 23);
    let bits = x.to_bits();
    let shift = if bits < 1 << 23 { bits.leading_zeros().wrapping_sub(8) } else { 0 };
    // `x * midpoint^2` is very near a power of two above 2^64, so its low bits are the difference.
    let rounds_up = |lower: u32| {
        let midpoint = 2 * mantissa(lower) + 1;
        u32::from(mantissa(bits.wrapping_shl(shift)).wrapping_mul(midpoint * midpoint) < 0)
    };
    let below = estimate.to_bits().wrapping_sub(1);
    let nearest = below.wrapping_add(rounds_up(below) + rounds_up(estimate.to_bits()));
    if (1..0x7f80_0000).contains(&bits) { f32::from_bits(nearest) } else { estimate }
}

#[inline]
pub fn cbrt(x: f32) -> f32 {
    // The bits of a subnormal number count units of 2^-149.
    let bits = x.abs().to_bits();
    let (normal, bias) = if bits < 1 << 23 { ((bits as f32).to_bits(), 1) } else { (bits, 150) };
    // `x` is `m * 8^(thirds - 92)`, with `m` from 1 to 8.
    let exponent = (normal >> 23).wrapping_add(bias).wrapping_sub(1);
    let thirds = exponent / 3;
    let m = f32::from_bits(normal & 0x7f_ffff | (127 + exponent % 3) << 23);
    let refine = |r: f32| r + r * (1.0 / 3.0) * (1.0 - m * r * (r * r));
    let r = refine(refine(
        polynomial!(m; 1.337_713_2, -0.440_843_5, 0.108_507_544, -0.012_987_114, 5.853_202_3e-4),
    ));
    let root = m * (r * r);
    let root = root - (root * root * root - m) * (r * r * (1.0 / 3.0));
    let is_ordinary = (1..0x7f80_0000).contains(&bits);
    if is_ordinary { (root * two_to((thirds as i32).wrapping_sub(92))).copysign(x) } else { x }
}

#[inline]
pub fn hypot(x: f32, y: f32) -> f32 {
    let n = match x.abs().max(y.abs()) {
        1e15.. => 70,
        ..1e-15 => -90,
        _ => 0,
    };
    let (a, b) = (x * two_to(-n), y * two_to(-n));
    if x.is_infinite() | y.is_infinite() { f32::INFINITY } else { sqrt(a * a + b * b) * two_to(n) }
}
