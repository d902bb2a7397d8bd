//! The float functions that `core` lacks, as methods of [`Float`] and as free functions.
//!
//! By default each gives the same bits on every back end, the CPU included. Square roots, roundings
//! and `mul_add` are exact, and the rest are within CUDA's error bounds. With `float = "contract"` or
//! `"fast"`, GPUs use their approximate instructions too.
//!
//! `f16` and `bf16` have the same methods through `HalfFloat`. Those compute in `f32`, and round the result.

mod dot;
pub(crate) mod double;
#[cfg(feature = "half")]
mod halves;
mod shared;
pub(crate) mod single;

pub use dot::{Byte, dot4};

use crate::platform::math as hardware;
use core::ops::{Add, Div, Mul, Neg, Rem, Sub};

/// Evaluates a polynomial by Horner's rule. The constant term comes first.
macro_rules! polynomial {
    ($x:expr; $last:expr) => { $last };
    ($x:expr; $first:expr, $($rest:expr),+) => { $first + $x * polynomial!($x; $($rest),+) };
}
use polynomial;

// Where `std` is linked, its methods hide those of `Float` on the CPU. A kernel that calls one that is far
// off there is marked, so that the CPU back end can refuse it.
const EVERYWHERE: bool = false;
const UNDER_MINGW: bool = true;

/// What the free functions take: `f32`, `f64`, `f16` or `bf16`.
pub trait Real: crate::sealed::Sealed + Sized {
    #[doc(hidden)]
    type Functions: private::Functions<Self>;
}

macro_rules! functions {
    ($($(#[$docs:meta])* fn $name:ident($($argument:ident: $ty:tt),*) -> $result:tt $(, std is far off $where:ident)?;)*) => {
        /// `f32` or `f64`, with the float methods of `std` and a few more.
        pub trait Float:
            crate::Number
            + Real
            + PartialOrd
            + From<f32>
            + Add<Output = Self>
            + Sub<Output = Self>
            + Mul<Output = Self>
            + Div<Output = Self>
            + Rem<Output = Self>
            + Neg<Output = Self>
        {
            $($(#[$docs])* fn $name(self, $($argument: functions!(@type Self $ty)),*)
                -> functions!(@type Self $result);)*
        }

        /// `f16` or `bf16`, with the methods of [`Float`].
        #[cfg(feature = "half")]
        pub trait HalfFloat: crate::Number + Real {$(
            $(#[$docs])*
            #[inline]
            fn $name(self, $($argument: functions!(@type Self $ty)),*) -> functions!(@type Self $result) {
                $name(self, $($argument),*)
            }
        )*}

        mod private {
            /// The same functions, with no kernel marked for calling them.
            pub trait Functions<F> {
                $(fn $name(x: F, $($argument: functions!(@type F $ty)),*) -> functions!(@type F $result);)*
            }
        }

        #[cfg(feature = "half")]
        impl<H: halves::Half> private::Functions<H> for halves::InSingle {$(
            #[inline]
            fn $name(x: H, $($argument: functions!(@type H $ty)),*) -> functions!(@type H $result) {
                functions!(@narrow $result halves::$name(x.widen(), $(functions!(@widen $ty $argument)),*))
            }
        )*}

        functions!(@implement f32 single $($name($($argument: $ty),*) $result [$($where)?])*);
        functions!(@implement f64 double $($name($($argument: $ty),*) $result [$($where)?])*);

        $(
            $(#[$docs])*
            #[inline]
            pub fn $name<F: Real>(x: F, $($argument: functions!(@type F $ty)),*)
                -> functions!(@type F $result)
            {
                <F::Functions as private::Functions<F>>::$name(x, $($argument),*)
            }
        )*
    };
    (@implement $F:ident $module:ident $($name:ident($($argument:ident: $ty:tt),*) $result:tt [$($where:ident)?])*) => {
        impl Real for $F {
            type Functions = Self;
        }

        impl Float for $F {
            $(
                #[inline]
                fn $name(self, $($argument: $ty),*) -> $result {
                    $(hardware::far_off_in_std($where);)?
                    $module::$name(self, $($argument),*)
                }
            )*
        }

        impl private::Functions<$F> for $F {$(
            #[inline]
            fn $name(x: Self, $($argument: $ty),*) -> $result {
                $module::$name(x, $($argument),*)
            }
        )*}
    };
    (@widen i32 $value:expr) => { $value };
    (@widen Self $value:expr) => { $value.widen() };
    (@narrow Self $value:expr) => { H::narrow($value) };
    (@narrow (Self, Self) $value:expr) => {{
        let (first, second) = $value;
        (H::narrow(first), H::narrow(second))
    }};
    (@type $F:tt i32) => { i32 };
    (@type $F:tt Self) => { $F };
    (@type $F:tt (Self, Self)) => { ($F, $F) };
}

functions! {
    /// The square root.
    fn sqrt() -> Self;
    /// The cube root.
    fn cbrt() -> Self;
    /// Rounds down.
    fn floor() -> Self;
    /// Rounds up.
    fn ceil() -> Self;
    /// Rounds to the nearest integer, and halves away from zero.
    fn round() -> Self;
    /// Rounds to the nearest integer, and halves to the even one.
    fn round_ties_even() -> Self;
    /// Rounds towards zero.
    fn trunc() -> Self;
    /// What `trunc` removes.
    fn fract() -> Self;
    /// `e` to this power.
    fn exp() -> Self;
    /// 2 to this power.
    fn exp2() -> Self;
    /// `exp` less 1, accurate near zero.
    fn exp_m1() -> Self;
    /// The natural logarithm.
    fn ln() -> Self;
    /// The natural logarithm of 1 more, accurate near zero.
    fn ln_1p() -> Self;
    /// The logarithm to base 2.
    fn log2() -> Self;
    /// The logarithm to base 10.
    fn log10() -> Self;
    /// The sine of an angle in radians.
    fn sin() -> Self, std is far off UNDER_MINGW;
    /// The cosine of an angle in radians.
    fn cos() -> Self, std is far off UNDER_MINGW;
    /// The tangent of an angle in radians.
    fn tan() -> Self;
    /// The inverse sine.
    fn asin() -> Self;
    /// The inverse cosine.
    fn acos() -> Self;
    /// The inverse tangent.
    fn atan() -> Self;
    /// The hyperbolic sine.
    fn sinh() -> Self;
    /// The hyperbolic cosine.
    fn cosh() -> Self;
    /// The hyperbolic tangent.
    fn tanh() -> Self;
    /// The inverse hyperbolic sine.
    fn asinh() -> Self;
    /// The inverse hyperbolic cosine.
    fn acosh() -> Self, std is far off EVERYWHERE;
    /// The inverse hyperbolic tangent.
    fn atanh() -> Self, std is far off EVERYWHERE;
    /// The sine and the cosine.
    fn sin_cos() -> (Self, Self), std is far off UNDER_MINGW;
    /// Raises to an integer power.
    fn powi(exponent: i32) -> Self;
    /// Raises to a power.
    fn powf(exponent: Self) -> Self, std is far off UNDER_MINGW;
    /// The logarithm to any base.
    fn log(base: Self) -> Self;
    /// The length of the vector with these two components.
    fn hypot(other: Self) -> Self;
    /// The angle of the point that has this as its y, and `other` as its x.
    fn atan2(other: Self) -> Self;
    /// Multiplies and adds, with one rounding.
    fn mul_add(factor: Self, addend: Self) -> Self, std is far off UNDER_MINGW;
    /// The quotient that goes with `rem_euclid`.
    fn div_euclid(divisor: Self) -> Self;
    /// The remainder that is not negative.
    fn rem_euclid(divisor: Self) -> Self;
    /// `1 / sqrt`. For `f32` it is correctly rounded if floats are strict, and otherwise the hardware's
    /// approximation.
    fn rsqrt() -> Self;
    /// The error function.
    fn erf() -> Self;
    /// 1 less `erf`, accurate where that is near 1.
    fn erfc() -> Self;
    /// The gamma function.
    fn tgamma() -> Self;
    /// The natural logarithm of the gamma function's magnitude.
    fn lgamma() -> Self;
}
