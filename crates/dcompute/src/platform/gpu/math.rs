//! Float functions on GPUs: LLVM's where an instruction is exact, and otherwise libm's.

use super::intrinsics;
use core::f32::consts::{LN_2, LOG2_E, LOG10_2};
use core::marker::PhantomData;
use libm::Libm;

pub(crate) struct Math<F>(PhantomData<F>);

macro_rules! from_llvm {
    ($F:ident: $($name:ident = $intrinsic:ident($($argument:ident),*))*) => {$(
        #[inline]
        pub fn $name($($argument: $F),*) -> $F {
            unsafe extern "C" {
                #[link_name = dcompute_abi::intrinsic_symbol!(llvm stringify!($intrinsic), ".", stringify!($F))]
                safe fn intrinsic($($argument: $F),*) -> $F;
            }
            intrinsic($($argument),*)
        }
    )*};
}

/// What follows `or` takes the place of libm's function under `float = "fast"`.
macro_rules! from_libm {
    ($F:ident: $($name:ident = $original:ident($($argument:ident),*) $(or $fast:expr)?;)*) => {$(
        #[inline]
        pub fn $name($($argument: $F),*) -> $F {
            $(if const { size_of::<$F>() == 4 } && intrinsics::is_fast() {
                return $F::from($fast);
            })?
            Libm::<$F>::$original($($argument),*)
        }
    )*};
}

macro_rules! floats {
    ($($F:ident)*) => {$(
        impl Math<$F> {
            from_llvm! { $F:
                sqrt = sqrt(x) floor = floor(x) ceil = ceil(x) round = round(x) trunc = trunc(x)
                round_ties_even = roundeven(x) mul_add = fma(x, y, z)
            }
            from_libm! { $F:
                exp2 = exp2(x) or intrinsics::fast_exp2(x as f32);
                ln = log(x) or intrinsics::fast_log2(x as f32) * LN_2;
                log2 = log2(x) or intrinsics::fast_log2(x as f32);
                log10 = log10(x) or intrinsics::fast_log2(x as f32) * LOG10_2;
                powf = pow(x, y) or fast_power(x as f32, y as f32);
                sin = sin(x) or intrinsics::fast_sin(x as f32);
                cos = cos(x) or intrinsics::fast_cos(x as f32);
                tan = tan(x) or intrinsics::fast_sin(x as f32) / intrinsics::fast_cos(x as f32);
                cbrt = cbrt(x); exp_m1 = expm1(x); ln_1p = log1p(x); hypot = hypot(x, y);
                asin = asin(x); acos = acos(x); atan = atan(x); atan2 = atan2(y, x);
                sinh = sinh(x); cosh = cosh(x); tanh = tanh(x);
                asinh = asinh(x); acosh = acosh(x); atanh = atanh(x);
                erf = erf(x); erfc = erfc(x); tgamma = tgamma(x); lgamma = lgamma(x);
            }

            #[inline]
            pub fn fract(x: $F) -> $F {
                x - Self::trunc(x)
            }

            #[inline]
            pub fn sin_cos(x: $F) -> ($F, $F) {
                (Self::sin(x), Self::cos(x))
            }

            #[inline]
            pub fn log(x: $F, base: $F) -> $F {
                Self::ln(x) / Self::ln(base)
            }

            #[inline]
            pub fn powi(x: $F, exponent: i32) -> $F {
                let (mut product, mut square, mut rest) = (1.0, x, exponent.unsigned_abs());
                while rest != 0 {
                    if rest & 1 == 1 {
                        product *= square;
                    }
                    (square, rest) = (square * square, rest >> 1);
                }
                if exponent < 0 { 1.0 / product } else { product }
            }

            #[inline]
            pub fn div_euclid(x: $F, divisor: $F) -> $F {
                let quotient = Self::trunc(x / divisor);
                if x % divisor < 0.0 { quotient - divisor.signum() } else { quotient }
            }

            #[inline]
            pub fn rem_euclid(x: $F, divisor: $F) -> $F {
                let remainder = x % divisor;
                if remainder < 0.0 { remainder + divisor.abs() } else { remainder }
            }
        }
    )*};
}

floats!(f32 f64);

/// The logarithm serves only a positive base, so signs and zeros are settled apart.
#[inline]
fn fast_power(base: f32, exponent: f32) -> f32 {
    let magnitude = match (base.abs(), exponent) {
        (1.0, _) | (_, 0.0) => 1.0,
        (0.0, ..0.0) => f32::INFINITY,
        (0.0, 0.0..) => 0.0,
        (base, _) => intrinsics::fast_exp2(exponent * intrinsics::fast_log2(base)),
    };
    let is_whole = |x| Math::<f32>::trunc(x) == x;
    match base < 0.0 {
        true if !is_whole(exponent) => f32::NAN,
        true if !is_whole(exponent * 0.5) => -magnitude,
        _ => magnitude,
    }
}

impl Math<f32> {
    /// Unless floats are strict, the hardware takes what is left after a power of two is split off.
    #[inline]
    pub fn exp(x: f32) -> f32 {
        /// Adding it leaves a rounded integer in the lowest bits, with the exponent's bias.
        const ROUNDER: f32 = (3 << 22 | 127) as f32;
        /// Its product with an exponent is exact.
        const LN_2_HIGH: f32 = f32::from_bits(LN_2.to_bits() & !0xfff);
        const LN_2_LOW: f32 = (core::f64::consts::LN_2 - LN_2_HIGH as f64) as f32;
        if intrinsics::is_strict() {
            return Libm::<f32>::exp(x);
        } else if intrinsics::is_fast() {
            return intrinsics::fast_exp2(x * LOG2_E);
        }
        #[expect(clippy::manual_clamp, reason = "these are one instruction each")]
        let rounded = x.max(-87.0).min(87.0) * LOG2_E + ROUNDER;
        let exponent = rounded - ROUNDER;
        let rest = x - exponent * LN_2_HIGH - exponent * LN_2_LOW;
        intrinsics::fast_exp2(rest * LOG2_E) * f32::from_bits(rounded.to_bits() << 23)
    }

    #[inline]
    pub fn rsqrt(x: f32) -> f32 {
        intrinsics::rsqrt(x)
    }
}

impl Math<f64> {
    from_libm! { f64: exp = exp(x); }

    #[inline]
    pub fn rsqrt(x: f64) -> f64 {
        1.0 / Self::sqrt(x)
    }
}
