//! Float functions on the CPU: those of `std`, which a method call would find first anyway.

use core::marker::PhantomData;
use libm::Libm;

pub(crate) struct Math<F>(PhantomData<F>);

/// MinGW's C library, which `std` calls there, has an inexact `fma`, and sines that are off by millions of ULP.
const IS_MINGW: bool = cfg!(all(windows, target_env = "gnu"));

/// MinGW gets the function after `or`.
macro_rules! from_std {
    (@call $own:expr $(, $portable:expr)?; $arguments:tt) => {
        $(if IS_MINGW { $portable $arguments } else)? { $own $arguments }
    };
    ($F:ident: $($name:ident($($argument:ident),*) $(or $portable:expr)?;)*) => {$(
        #[inline]
        pub fn $name(x: $F, $($argument: $F),*) -> $F {
            from_std!(@call $F::$name $(, $portable)?; (x, $($argument),*))
        }
    )*};
}

macro_rules! from_libm {
    ($F:ident: $($name:ident)*) => {$(
        #[inline]
        pub fn $name(x: $F) -> $F {
            Libm::<$F>::$name(x)
        }
    )*};
}

macro_rules! floats {
    ($($F:ident)*) => {$(
        impl Math<$F> {
            from_std! { $F:
                sqrt(); cbrt(); floor(); ceil(); round(); round_ties_even(); trunc(); fract(); exp();
                exp2(); ln(); log2(); log10(); tan(); asin(); acos(); atan(); sinh(); cosh(); tanh();
                log(y); hypot(y); atan2(y); div_euclid(y); rem_euclid(y);
                sin() or Libm::<$F>::sin;
                cos() or Libm::<$F>::cos;
                exp_m1() or Libm::<$F>::expm1;
                ln_1p() or Libm::<$F>::log1p;
                powf(y) or Libm::<$F>::pow;
                mul_add(y, z) or Libm::<$F>::fma;
            }
            // Near 1, `acosh` and `atanh` of `std` are off by hundreds of ULP.
            from_libm!($F: asinh acosh atanh erf erfc tgamma lgamma);

            #[inline]
            pub fn sin_cos(x: $F) -> ($F, $F) {
                if IS_MINGW { (Self::sin(x), Self::cos(x)) } else { x.sin_cos() }
            }

            #[inline]
            pub fn powi(x: $F, exponent: i32) -> $F {
                if IS_MINGW { libm::pow(x.into(), exponent.into()) as $F } else { x.powi(exponent) }
            }

            #[inline]
            pub fn rsqrt(x: $F) -> $F {
                1.0 / x.sqrt()
            }
        }
    )*};
}

floats!(f32 f64);
