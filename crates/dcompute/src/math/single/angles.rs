//! The trigonometric functions, and their inverses.

use super::{ROUNDER, add_exact_product, sqrt, two_to};
use crate::math::{hardware, polynomial};
use core::f32::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, PI};

/// What `FRAC_PI_2` lacks of the true number.
const FRAC_PI_2_REST: f32 = -4.371_139e-8;

/// Splits the magnitude of `x` into whole quarter turns, of which only the lowest two bits count, and a rest
/// within an eighth of a turn. This is Cody and Waite's method: all but the last product are exact.
#[inline]
fn reduce(x: f32) -> (u32, f32) {
    if x.abs() > 8192.0 {
        core::hint::cold_path();
        return reduce_large(x);
    }
    let x = x.abs();
    let rounded = x * FRAC_2_PI + ROUNDER;
    let n = rounded - ROUNDER;
    let less = |rest, part: f32| add_exact_product(n, -part, rest);
    let rest = less(less(less(x, 1.570_312_5), 4.837_513e-4), 7.549_533_6e-8);
    (rounded.to_bits(), rest - n * 2.563_344e-12)
}

/// Payne and Hanek's method: it multiplies by those 96 bits of `2 / pi` that matter at `x`'s exponent.
#[inline]
fn reduce_large(x: f32) -> (u32, f32) {
    let (skipped, mantissa) =
        ((x.to_bits() >> 23 & 0xff).wrapping_sub(120), x.to_bits() & 0x7f_ffff | 1 << 23);
    // The bits from 32 places before the point on. A choice of constants needs no table in memory.
    let word = |index: u32| {
        let bits: [u32; 9] = [
            0,
            0xa2f9_836e,
            0x4e44_1529,
            0xfc27_57d1,
            0xf534_ddc0,
            0xdb62_9599,
            0x3c43_9041,
            0xfe51_63ab,
            0xdebb_c561,
        ];
        let pick = |chosen, words: u32| {
            if skipped >= 32 * words { bits[(index + words) as usize] } else { chosen }
        };
        pick(pick(pick(pick(bits[index as usize], 1), 2), 3), 4)
    };
    let product = |high: u32, low: u32| {
        u64::from(mantissa) * ((u64::from(high) << 32 | u64::from(low)) << (skipped % 32) >> 32)
    };
    let [a, b, c, d] = [word(0), word(1), word(2), word(3)];
    // The top two bits are the quarter turns, and the others their fraction.
    let turns = (product(a, b) << 32).wrapping_add(product(b, c)).wrapping_add(product(c, d) >> 32);
    let fraction = (turns << 2) as i64;
    let (high, low) = ((fraction >> 32) as i32 as i64, (fraction as u32 >> 1) as i64);
    // The product with `pi / 2` is made in integers too, so that only the conversion rounds.
    let rest = (high * 0x6487_ed51).wrapping_add((low * 0x6487_ed51) >> 31) as f32 * two_to(-62);
    ((turns.wrapping_add(1 << 61) >> 62) as u32, if x.is_infinite() { f32::NAN } else { rest })
}

const SINE: [f32; 4] = [-0.166_666_55, 0.008_332_188, -1.951_799_6e-4, 0.0];
const COSINE: [f32; 4] = [-0.5, 0.041_666_646, -0.001_388_730_8, 2.443_209_5e-5];

/// Negates `x` if the top bit of `bits` is set.
#[inline]
fn flip(x: f32, bits: u32) -> f32 {
    f32::from_bits(x.to_bits() ^ bits & 1 << 31)
}

/// The sine of `r`, or if `quarters` is odd its cosine.
#[inline]
fn wave(quarters: u32, r: f32) -> f32 {
    let is_odd = quarters & 1 == 1;
    let term = |index: usize| if is_odd { COSINE[index] } else { SINE[index] };
    let (first, s) = (if is_odd { 1.0 } else { r }, r * r);
    first + first * s * polynomial!(s; term(0), term(1), term(2), term(3))
}

#[inline]
pub fn sin(x: f32) -> f32 {
    if hardware::is_fast() {
        return hardware::fast_sin(x);
    }
    let (quarters, r) = reduce(x);
    flip(wave(quarters, r), quarters << 30 ^ x.to_bits())
}

#[inline]
pub fn cos(x: f32) -> f32 {
    if hardware::is_fast() {
        return hardware::fast_cos(x);
    }
    let (quarters, r) = reduce(x);
    flip(wave(quarters.wrapping_add(1), r), quarters.wrapping_add(1) << 30)
}

#[inline]
pub fn sin_cos(x: f32) -> (f32, f32) {
    if hardware::is_fast() {
        return (sin(x), cos(x));
    }
    let (quarters, r) = reduce(x);
    let s = r * r;
    let sine = r + r * s * polynomial!(s; SINE[0], SINE[1], SINE[2]);
    let cosine = 1.0 + s * polynomial!(s; COSINE[0], COSINE[1], COSINE[2], COSINE[3]);
    let (sine, cosine) = if quarters & 1 == 1 { (cosine, sine) } else { (sine, cosine) };
    (flip(sine, quarters << 30 ^ x.to_bits()), flip(cosine, quarters.wrapping_add(1) << 30))
}

/// `sin(pi * x)`, for an `x` from -1/2 to 1/2.
#[inline]
pub(super) fn sin_pi(x: f32) -> f32 {
    let a = x.abs();
    let (quarters, turns) = if a > 0.25 { (1, 0.5 - a) } else { (0, a) };
    flip(wave(quarters, turns * 3.140_625 + turns * 9.676_536e-4), x.to_bits())
}

#[inline]
pub fn tan(x: f32) -> f32 {
    if hardware::is_fast() {
        return sin(x) / cos(x);
    }
    let (quarters, r) = reduce(x);
    let s = r * r;
    let series = polynomial!(s; 0.333_331_32, 0.133_393_97, 0.053_365_15, 0.024_585_368, 0.002_883_052, 0.009_519_712);
    let tangent = r + r * s * series;
    flip(if quarters & 1 == 1 { -1.0 / tangent } else { tangent }, x.to_bits())
}

/// `atan(t) - t`, for a `t` from 0 to 1.
#[inline]
fn atan_rest(t: f32) -> f32 {
    let s = t * t;
    t * s
        * polynomial!(s; -0.333_331_53, 0.199_937_69, -0.142_110_24, 0.106_658_93, -0.075_519_934,
        0.043_209_426, -0.016_366_52, 0.002_920_36)
}

/// `atan(t)`, or if the line `is_steep` the arctangent of `1 / t`.
#[inline]
fn slope_angle(t: f32, is_steep: bool) -> f32 {
    if is_steep { FRAC_PI_2 - (t + (atan_rest(t) - FRAC_PI_2_REST)) } else { t + atan_rest(t) }
}

#[inline]
pub fn atan(x: f32) -> f32 {
    let a = x.abs();
    slope_angle(if a > 1.0 { 1.0 / a } else { a }, a > 1.0).copysign(x)
}

#[inline]
pub fn atan2(y: f32, x: f32) -> f32 {
    let (a, b) = (x.abs(), y.abs());
    let (lesser, greater) = if b > a { (a, b) } else { (b, a) };
    let angle = match a == b {
        true if a == 0.0 => 0.0,
        true => FRAC_PI_4,
        false => slope_angle(lesser / greater, b > a),
    };
    if x.is_sign_negative() { PI - (angle - 2.0 * FRAC_PI_2_REST) } else { angle }.copysign(y)
}

/// Whether `a` is near 1. If not, the arcsine of `a`, and otherwise half of its arccosine.
#[inline]
fn arc(a: f32) -> (bool, f32) {
    let is_near_one = a > 0.56;
    let (s, t) = if is_near_one { (0.5 - 0.5 * a, sqrt(0.5 - 0.5 * a)) } else { (a * a, a) };
    let series =
        polynomial!(s; 0.166_670_04, 0.074_855_09, 0.046_639_87, 0.018_722_285, 0.050_889_034);
    (is_near_one, t + t * s * series)
}

#[inline]
pub fn asin(x: f32) -> f32 {
    let (is_near_one, angle) = arc(x.abs());
    if is_near_one { FRAC_PI_2 - 2.0 * angle + FRAC_PI_2_REST } else { angle }.copysign(x)
}

#[inline]
pub fn acos(x: f32) -> f32 {
    match arc(x.abs()) {
        (true, angle) if x < 0.0 => PI - (2.0 * angle - 2.0 * FRAC_PI_2_REST),
        (true, angle) => 2.0 * angle,
        (false, angle) => FRAC_PI_2 - (angle.copysign(x) - FRAC_PI_2_REST),
    }
}
