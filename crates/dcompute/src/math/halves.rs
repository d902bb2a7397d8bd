//! The float functions of `f16` and `bf16`: those of `f32`, whose result is then rounded.

pub(super) use super::single::*;
use super::{HalfFloat, Real};
use half::{bf16, f16};

/// Implements the functions for both types.
pub enum InSingle {}

pub trait Half: Copy {
    fn widen(self) -> f32;
    fn narrow(x: f32) -> Self;
}

macro_rules! halves {
    ($($ty:ty)*) => {$(
        impl Half for $ty {
            #[inline]
            fn widen(self) -> f32 {
                self.to_f32()
            }

            #[inline]
            fn narrow(x: f32) -> Self {
                Self::from_f32(x)
            }
        }

        impl Real for $ty {
            type Functions = InSingle;
        }

        impl HalfFloat for $ty {}
    )*};
}

halves!(f16 bf16);

/// Rounds an inexact sum to the neighbour whose last bit is odd, so that rounding it again to 16 bits gives what
/// one rounding would.
#[inline]
pub(super) fn mul_add(x: f32, y: f32, z: f32) -> f32 {
    // The product is exact, and so is Knuth's formula for the error of a sum.
    let (sum, product) = (super::single::mul_add(x, y, z), x * y);
    let from_z = sum - product;
    let error = (product - (sum - from_z)) + (z - from_z);
    if error.abs() > 0.0 && sum.to_bits() & 1 == 0 {
        if error > 0.0 { sum.next_up() } else { sum.next_down() }
    } else {
        sum
    }
}
