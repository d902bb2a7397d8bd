//! The functions that are the same for both types: exact ones, and those made of others.

macro_rules! for_type {
    ($module:ident, $F:ident, $own:ident) => {
        pub mod $module {
            pub use crate::math::hardware::$module::*;

            #[inline]
            pub fn fract(x: $F) -> $F {
                x - trunc(x)
            }

            #[inline]
            pub fn log(x: $F, base: $F) -> $F {
                crate::math::$own::ln(x) / crate::math::$own::ln(base)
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
                let quotient = trunc(x / divisor);
                if x % divisor < 0.0 { quotient - divisor.signum() } else { quotient }
            }

            #[inline]
            pub fn rem_euclid(x: $F, divisor: $F) -> $F {
                let remainder = x % divisor;
                if remainder < 0.0 { remainder + divisor.abs() } else { remainder }
            }
        }
    };
}

for_type!(for_f32, f32, single);
for_type!(for_f64, f64, double);
