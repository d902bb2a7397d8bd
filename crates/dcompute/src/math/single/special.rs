//! The error and gamma functions.

use super::{
    exp, exp_of_sum, exp_parts, head, ln, ln_parts, round_ties_even, scale, sin_pi, tanh, trunc,
};
use crate::math::{hardware, polynomial};
use core::f32::consts::{FRAC_2_SQRT_PI, PI};

/// `erf(x) - x`, for an `x` from -1 to 1.
#[inline]
fn erf_rest(x: f32) -> f32 {
    x * polynomial!(x * x; 0.128_379_17, -0.376_126_26, 0.112_835_79, -0.026_853_347, 0.005_187_162,
        -7.997_853e-4, 7.806_903e-5)
}

#[inline]
pub fn erf(x: f32) -> f32 {
    if hardware::is_fast() {
        let x = x.clamp(-4.0, 4.0);
        return tanh(x * polynomial!(x * x; FRAC_2_SQRT_PI, 0.104_12, -0.001_785));
    }
    // From 4 on the result is 1.
    let logarithm = polynomial!(x.abs().min(4.0) - 1.0; -1.849_605_6, -2.638_963, -0.843_168_7,
        -0.041_279_297, 0.009_484_534, -0.001_506_128_5, 9.696_967e-5);
    if x.abs() >= 1.0 { (1.0 - exp(logarithm)).copysign(x) } else { x + erf_rest(x) }
}

#[inline]
pub fn erfc(x: f32) -> f32 {
    let a = x.abs();
    let positive = if a >= 1.0 {
        // `erfc(a) = exp(series - a^2) / a`, with the square in two parts.
        let a = a.min(10.1);
        let series = polynomial!(1.0 / a - 0.5; -0.671_794_1, -0.327_356_67, -0.125_294_98, 0.197_691_56,
            -0.150_003_14, 0.051_598_854, 0.061_251_894, -0.160_026_71, 0.161_311_92, -0.014_527_442,
            -0.068_263_106);
        let (factor, n) = exp_parts(-head(a) * head(a), series - (a - head(a)) * (a + head(a)));
        scale(factor / a, n)
    } else if a >= 0.45 {
        polynomial!(a - 0.75; 0.288_844_38, -0.642_931_1, 0.482_195_68, -0.026_783_312, -0.150_586_1,
            0.053_095_713, 0.025_766_635, -0.017_282_804)
    } else {
        return 1.0 - x - erf_rest(x);
    };
    if x < 0.0 { 2.0 - positive } else { positive }
}

/// `ln(2 pi) / 2 - 1/2`
const STIRLING: f32 = 0.418_938_55;

/// The logarithm of `gamma(x)` less [`STIRLING`], in two parts, for an `x` from 3 to 10^6.
#[inline]
fn stirling(x: f32) -> (f32, f32) {
    // `(x - 1/2) * (ln x - 1) + series`
    let ((high, low), factor, inverse) = (ln_parts(x), x - 0.5, 1.0 / x);
    let series = inverse
        * polynomial!(inverse * inverse; 0.083_333_33, -0.002_777_252_3, 7.783_561_6e-4, -4.202_433_3e-4);
    let rest = (factor - head(factor)) * (high - 1.0) + factor * low;
    (head(factor) * (high - 1.0), rest + series)
}

/// `sin(pi * x)` for any finite `x`.
#[inline]
fn any_sin_pi(x: f32) -> f32 {
    let n = round_ties_even(x);
    if trunc(0.5 * n) == 0.5 * n { sin_pi(x - n) } else { -sin_pi(x - n) }
}

/// `gamma(x)` for an `x` from -3.5 to 4.5, by its recurrence from `1 + t`.
#[inline]
fn small_gamma(x: f32) -> f32 {
    let n = round_ties_even(x);
    let t = x - n;
    let inverse = polynomial!(t; 1.0, 0.577_215_7, -0.655_878_2, -0.042_003_676, 0.166_541_93, -0.042_178_307,
        -0.009_652_048, 0.007_102_726_5, -0.001_058_540_4);
    let down = |steps: f32| if n > steps { x - steps } else { 1.0 };
    let up = |steps: f32| if -n >= steps { x + steps } else { 1.0 };
    down(1.0) * down(2.0) * down(3.0) / (up(0.0) * up(1.0) * (up(2.0) * up(3.0)) * inverse)
}

#[inline]
pub fn tgamma(x: f32) -> f32 {
    if x == 0.0 {
        return 1.0 / x;
    } else if (x < 0.0) & (trunc(x) == x) | x.is_nan() {
        return f32::NAN;
    } else if (-3.5 < x) & (x < 4.5) {
        return small_gamma(x);
    }
    let (high, low) = stirling(x.abs().min(48.0));
    if x > 0.0 {
        return exp_of_sum(high, low + STIRLING);
    }
    // `gamma(x) * gamma(-x) = -pi / (x * sin(pi * x))`. The constant is `ln(pi / 2) - STIRLING`.
    let (factor, n) = exp_parts(-high, 0.032_644_17 - low);
    scale(factor / (-x * any_sin_pi(x)), n.wrapping_add(1))
}

/// `lgamma` of a positive `x`.
#[inline]
fn positive_lgamma(x: f32) -> f32 {
    let near_one = |t: f32| {
        t * polynomial!(t; -0.577_215_7, 0.822_467, -0.400_683_52, 0.270_579_37, -0.207_495_54, 0.169_658_97,
            -0.141_932_6, 0.123_368_06, -0.130_235_78, 0.119_818_32, -0.008_580_632, -0.002_831_907,
            -0.234_925_88, 0.233_320_37)
    };
    let near_two = |t: f32| {
        t * polynomial!(t; 0.422_784_33, 0.322_467_03, -0.067_352_05, 0.020_581_096, -0.007_386_703,
            0.002_886_768_4, -0.001_193_442_6, 5.320_061_5e-4, -2.281_810_4e-4, 5.633_835e-5)
    };
    match x {
        ..0.5 => near_one(x) - ln(x),
        ..1.5 => near_one(x - 1.0) + 0.0,
        ..3.0 => near_two(x - 2.0),
        ..1e6 => {
            let (high, low) = stirling(x);
            high + (low + STIRLING)
        }
        _ => (x - 0.5) * (ln(x) - 1.0) + STIRLING,
    }
}

#[inline]
pub fn lgamma(x: f32) -> f32 {
    if (x <= 0.0) & (trunc(x) == x) {
        f32::INFINITY
    } else if (-3.5 < x) & (x < -1e-8) {
        ln(small_gamma(x).abs())
    } else {
        let positive = positive_lgamma(x.abs());
        if x < -1.0 { ln(PI / (x * any_sin_pi(x)).abs()) - positive } else { positive }
    }
}
