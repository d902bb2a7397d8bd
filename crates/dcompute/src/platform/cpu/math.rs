//! Float functions on the CPU: those of `std`, which a method call would find first anyway.

use core::marker::PhantomData;
use libm::Libm;

pub(crate) struct Math<F>(PhantomData<F>);

macro_rules! from_std {
    ($F:ident: $($name:ident($($argument:ident),*))*) => {$(
        #[inline]
        pub fn $name(x: $F, $($argument: $F),*) -> $F {
            x.$name($($argument),*)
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
                sqrt() cbrt() floor() ceil() round() round_ties_even() trunc() fract() exp() exp2()
                exp_m1() ln() ln_1p() log2() log10() sin() cos() tan() asin() acos() atan() sinh()
                cosh() tanh() powf(y) log(y) hypot(y) atan2(y) mul_add(y, z) div_euclid(y)
                rem_euclid(y)
            }
            // Near 1, `acosh` and `atanh` of `std` are off by hundreds of ULP.
            from_libm!($F: asinh acosh atanh erf erfc tgamma lgamma);

            #[inline]
            pub fn sin_cos(x: $F) -> ($F, $F) {
                x.sin_cos()
            }

            #[inline]
            pub fn powi(x: $F, exponent: i32) -> $F {
                x.powi(exponent)
            }

            #[inline]
            pub fn rsqrt(x: $F) -> $F {
                1.0 / x.sqrt()
            }
        }
    )*};
}

floats!(f32 f64);
