//! What takes the place of the `libm` crate's functions, which glam, nalgebra and num-traits call.
//!
//! The compiler sends each call of libm's `sinf` to `dcompute.libm.sinf`, and gives libm's own code
//! the name `dcompute.original.sinf`.

use super::math::is_strict;
use crate::math::{double, single};

/// These give the same bits as libm, so they always stand in.
macro_rules! exact {
    ($($module:ident $F:ident: $($original:ident = $name:ident($($argument:ident),*))*;)*) => {$($(
        #[unsafe(export_name = concat!("dcompute.libm.", stringify!($original)))]
        fn $original($($argument: $F),*) -> $F {
            $module::$name($($argument),*)
        }
    )*)*};
}

exact! {
    single f32: sqrtf = sqrt(x) floorf = floor(x) ceilf = ceil(x) roundf = round(x) truncf = trunc(x)
        rintf = round_ties_even(x) roundevenf = round_ties_even(x) fmaf = mul_add(x, y, z);
    double f64: sqrt = sqrt(x) floor = floor(x) ceil = ceil(x) round = round(x) trunc = trunc(x)
        rint = round_ties_even(x) roundeven = round_ties_even(x) fma = mul_add(x, y, z);
}

/// Strict floats keep libm's bits, which are those that the CPU computes.
macro_rules! inexact {
    ($($module:ident $F:ident -> $result:ty: $($original:ident = $name:ident($($argument:ident),*))*;)*) => {$($(
        #[unsafe(export_name = concat!("dcompute.libm.", stringify!($original)))]
        fn $original($($argument: $F),*) -> $result {
            unsafe extern "Rust" {
                #[link_name = concat!("dcompute.original.", stringify!($original))]
                safe fn original($($argument: $F),*) -> $result;
            }
            if is_strict() { original($($argument),*) } else { $module::$name($($argument),*) }
        }
    )*)*};
}

inexact! {
    single f32 -> f32: expf = exp(x) exp2f = exp2(x) expm1f = exp_m1(x) logf = ln(x) log2f = log2(x)
        log10f = log10(x) log1pf = ln_1p(x) powf = powf(x, y) cbrtf = cbrt(x) hypotf = hypot(x, y)
        sinf = sin(x) cosf = cos(x) tanf = tan(x) asinf = asin(x) acosf = acos(x) atanf = atan(x)
        atan2f = atan2(y, x) sinhf = sinh(x) coshf = cosh(x) tanhf = tanh(x) asinhf = asinh(x)
        acoshf = acosh(x) atanhf = atanh(x) erff = erf(x) erfcf = erfc(x) tgammaf = tgamma(x)
        lgammaf = lgamma(x);
    single f32 -> (f32, f32): sincosf = sin_cos(x);
    double f64 -> f64: exp = exp(x) log = ln(x) sin = sin(x) cos = cos(x);
    double f64 -> (f64, f64): sincos = sin_cos(x);
}
