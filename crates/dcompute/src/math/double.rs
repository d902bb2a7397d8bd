//! The `f64` functions. The common ones are ours, made as those for `f32` are, and the rest are libm's.

use super::polynomial;
pub use super::shared::for_f64::*;
use core::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, FRAC_PI_2, LOG2_E};
pub use libm::{acos, asin, asinh, atan, atan2, atanh, cbrt, cosh, erf, erfc, exp2, hypot};
pub use libm::{expm1 as exp_m1, log1p as ln_1p, pow as powf};
pub use libm::{lgamma, log2, log10, sinh, tan, tanh, tgamma};

/// Adding it to a number below 2^51 leaves the nearest integer in the lowest bits of the sum.
const ROUNDER: f64 = 6_755_399_441_055_744.0;

/// `ln 2` in two parts. The product of the first with an exponent is exact.
const LN_2_PARTS: [f64; 2] = [0.693_147_180_560_117_7, -1.723_944_452_561_483_5e-13];

/// The half of `x` that has its sign and exponent. GPUs work on 32 bits much faster than on 64.
#[inline]
fn top(x: f64) -> u32 {
    (x.to_bits() >> 32) as u32
}

#[inline]
fn with_top(x: f64, top: u32) -> f64 {
    f64::from_bits(u64::from(top) << 32 | x.to_bits() & 0xffff_ffff)
}

/// 2 to the power `n`, which must lie from -1,022 to 1,023.
#[inline]
fn two_to(n: i32) -> f64 {
    with_top(0.0, (n.wrapping_add(1023) as u32) << 20)
}

#[inline]
pub fn rsqrt(x: f64) -> f64 {
    1.0 / sqrt(x)
}

#[inline]
pub fn acosh(x: f64) -> f64 {
    // libm's gives a number for some that are far below zero.
    if x < 1.0 { f64::NAN } else { libm::acosh(x) }
}

#[inline]
pub fn exp(x: f64) -> f64 {
    let rounded = x * LOG2_E + ROUNDER;
    let (n, exponent) = (rounded - ROUNDER, rounded.to_bits() as i32);
    let r = x - n * LN_2_PARTS[0] - n * LN_2_PARTS[1];
    let series = polynomial!(r; 0.500_000_000_000_001_1, 0.166_666_666_666_664_46,
        0.041_666_666_666_527_87, 0.008_333_333_333_478_285, 0.001_388_888_894_403_733_8,
        1.984_126_953_449_030_2e-4, 2.480_149_277_899_856e-5, 2.755_756_556_111_271_2e-6,
        2.763_034_198_956_482_6e-7, 2.500_574_915_867_892e-8);
    let factor = 1.0 + (r + r * r * series);
    if top(x) & !(1 << 31) < top(707.0) {
        return with_top(factor, top(factor).wrapping_add((exponent as u32) << 20));
    }
    match x {
        710.0.. => f64::INFINITY,
        ..-746.0 => 0.0,
        _ => factor * two_to(exponent >> 1) * two_to(exponent.wrapping_sub(exponent >> 1)),
    }
}

#[inline]
pub fn ln(x: f64) -> f64 {
    let (mut normal, mut shift) = (x, 0);
    if !(top(f64::MIN_POSITIVE)..top(f64::INFINITY)).contains(&top(x)) {
        (normal, shift) = match x.to_bits() {
            0 | 0x8000_0000_0000_0000 => return f64::NEG_INFINITY,
            // The bits of a subnormal number count units of 2^-1074.
            bits @ ..0x10_0000_0000_0000 => (bits as f64, -1074),
            _ => return if x == f64::INFINITY { x } else { f64::NAN },
        };
    }
    // `x = 2^n * (1 + f)`, and `ln(1 + f) = 2 * atanh(s)` where `s = f / (2 + f)`.
    let exponent = top(normal).wrapping_sub(top(FRAC_1_SQRT_2)) & 0xfff0_0000;
    let n = f64::from((exponent as i32 >> 20).wrapping_add(shift));
    let f = with_top(normal, top(normal).wrapping_sub(exponent)) - 1.0;
    let guess =
        polynomial!(f; 0.499_996_335, -0.249_953_035, 0.125_342_615, -0.064_341_394, 0.027_935_842);
    let error = 1.0 - (2.0 + f) * guess;
    let rough = f * guess;
    let s = rough + rough * (error + error * error);
    let square = s * s;
    let series = polynomial!(square; 0.666_666_666_666_673_5, 0.399_999_999_994_104_1, 0.285_714_287_432_825_8,
        0.222_221_984_842_032_95, 0.181_835_688_765_658_45, 0.153_139_348_842_964_96, 0.147_971_068_098_747_9);
    // `2 * s` is `f - half + s * half`, in which the error of `s` counts for little.
    let half = 0.5 * f * f;
    n * LN_2_PARTS[0] + (f - (half - (s * (half + square * series) + n * LN_2_PARTS[1])))
}

/// Splits a positive `x` into whole quarter turns, and a rest within an eighth of a turn.
#[inline]
fn reduce(x: f64) -> (u32, f64) {
    if top(x) >= top(1_048_576.0) {
        return reduce_large(x);
    }
    let rounded = x * FRAC_2_PI + ROUNDER;
    let n = rounded - ROUNDER;
    let rest = x - n * 1.570_796_326_734_125_6 - n * 6.077_100_506_303_966e-11;
    (rounded.to_bits() as u32, rest - n * 2.022_266_248_711_166_5e-21 - n * 8.478_427_660_368_9e-32)
}

/// The bits of `2 / pi`, from 64 places before the point on.
static TWO_OVER_PI: [u64; 20] = [
    0,
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_fc7b_6bab,
];

/// Payne and Hanek's method: it multiplies by those 192 bits of `2 / pi` that matter at `x`'s exponent.
#[inline]
fn reduce_large(x: f64) -> (u32, f64) {
    let (skipped, mantissa) =
        ((top(x) >> 20).wrapping_sub(1013), x.to_bits() << 12 >> 12 | 1 << 52);
    let product = |index: usize| {
        let at = (skipped as usize / 64).min(16) + index;
        let word =
            TWO_OVER_PI[at] << (skipped % 64) | TWO_OVER_PI[at + 1] >> 1 >> (63 - skipped % 64);
        u128::from(mantissa) * u128::from(word)
    };
    // The top two bits are the quarter turns, and the others their fraction.
    let turns = (product(0) << 64).wrapping_add(product(1)).wrapping_add(product(2) >> 64);
    let (high, low) = ((turns << 2 >> 64) as i64, (turns << 2) as u64);
    // The part that a conversion of `high` would round away goes with `low`.
    let rest = (high & 0x7ff) as f64 + (low >> 11) as f64 * two_to(-53);
    let angle = ((high & !0x7ff) as f64 + rest) * (FRAC_PI_2 * two_to(-64));
    ((turns.wrapping_add(1 << 125) >> 126) as u32, if x.is_finite() { angle } else { f64::NAN })
}

/// The sine and the cosine of an `r` within an eighth of a turn.
#[inline]
fn waves(r: f64) -> (f64, f64) {
    let s = r * r;
    let odd = polynomial!(s; -0.166_666_666_666_666_32, 0.008_333_333_333_322_458, -1.984_126_982_981_772_3e-4,
        2.755_731_368_941_41e-6, -2.505_075_704_219_467_4e-8, 1.589_670_265_129_351_6e-10);
    let even = polynomial!(s; 1.0, -0.5, 0.041_666_666_666_666_595, -0.001_388_888_888_887_331,
        2.480_158_728_896_763e-5, -2.755_731_420_401_509e-7, 2.087_570_329_412_446_7e-9, -1.135_862_621_540_806_5e-11);
    (r + r * s * odd, even)
}

#[inline]
pub fn sin_cos(x: f64) -> (f64, f64) {
    let (quarters, r) = reduce(x.abs());
    let (sine, cosine) = waves(r);
    let (sine, cosine) = if quarters & 1 == 1 { (cosine, sine) } else { (sine, cosine) };
    let flip = |value: f64, bits: u32| with_top(value, top(value) ^ bits & 1 << 31);
    (flip(sine, quarters << 30 ^ top(x)), flip(cosine, quarters.wrapping_add(1) << 30))
}

#[inline]
pub fn sin(x: f64) -> f64 {
    sin_cos(x).0
}

#[inline]
pub fn cos(x: f64) -> f64 {
    sin_cos(x).1
}

#[test]
fn acosh_of_any_number_below_one_is_a_nan() {
    assert!((-60..1024).all(|exponent| acosh(-1.3 * two_to(exponent)).is_nan()));
    assert!(acosh(-67_092_480.0).is_nan() && acosh(0.5).is_nan() && acosh(1.0) == 0.0);
}
