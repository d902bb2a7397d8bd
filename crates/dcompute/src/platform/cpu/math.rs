//! The float operations that GPUs have instructions for, on the CPU. Floats are always strict here.

#[inline]
pub(crate) fn is_strict() -> bool {
    true
}

#[inline]
pub(crate) fn is_fast() -> bool {
    false
}

#[inline]
pub(crate) fn fuses(_: f32) -> u32 {
    0
}

#[inline]
pub(crate) fn far_off_in_std(_only_under_mingw: bool) {}

pub(crate) use libm::fmaf as fused;

#[inline]
pub(crate) fn maybe_fused(x: f32, y: f32, z: f32) -> f32 {
    x * y + z
}

macro_rules! never_called {
    ($($name:ident)*) => {$(
        pub(crate) fn $name(_: f32) -> f32 {
            unreachable!("strict floats take no approximation")
        }
    )*};
}

never_called!(fast_cos fast_exp2 fast_log2 fast_reciprocal fast_sin fast_tanh rsqrt);

/// The roundings have no branches, so that loops over them vectorise.
macro_rules! exact {
    ($module:ident, $F:ident, $fma:ident, $sqrt:item) => {
        pub(crate) mod $module {
            pub use libm::$fma as mul_add;

            #[inline]
            $sqrt

            #[inline]
            pub fn round_ties_even(x: $F) -> $F {
                // From this size on, every float is an integer.
                const WHOLE: $F = 1.0 / $F::EPSILON;
                if x.abs() < WHOLE { (x.abs() + WHOLE - WHOLE).copysign(x) } else { x }
            }

            #[inline]
            pub fn floor(x: $F) -> $F {
                let nearest = round_ties_even(x);
                if nearest > x { nearest - 1.0 } else { nearest }
            }

            #[inline]
            pub fn ceil(x: $F) -> $F {
                -floor(-x)
            }

            #[inline]
            pub fn trunc(x: $F) -> $F {
                floor(x.abs()).copysign(x)
            }

            #[inline]
            pub fn round(x: $F) -> $F {
                floor(x.abs() + const { $F::next_down(0.5) }).copysign(x)
            }
        }
    };
}

exact!(
    for_f32,
    f32,
    fmaf,
    pub fn sqrt(x: f32) -> f32 {
        // An `f64` has so many more bits that rounding twice does no harm.
        super::for_f64::sqrt(x.into()) as f32
    }
);
exact!(
    for_f64,
    f64,
    fma,
    pub fn sqrt(x: f64) -> f64 {
        core::cfg_select! {
            target_arch = "x86_64" => {{
                use core::arch::x86_64::{_mm_cvtsd_f64, _mm_set1_pd, _mm_sqrt_pd};
                // SAFETY: every x86-64 processor has SSE2.
                unsafe { _mm_cvtsd_f64(_mm_sqrt_pd(_mm_set1_pd(x))) }
            }}
            _ => { libm::sqrt(x) }
        }
    }
);

#[inline]
pub(crate) fn dot_signed(a: u32, b: u32, sum: u32) -> u32 {
    let pairs = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
    pairs.fold(sum, |sum, (a, b)| sum.wrapping_add_signed(i32::from(a as i8) * i32::from(b as i8)))
}

#[inline]
pub(crate) fn dot_unsigned(a: u32, b: u32, sum: u32) -> u32 {
    let pairs = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
    pairs.fold(sum, |sum, (a, b)| sum.wrapping_add(u32::from(a) * u32::from(b)))
}
