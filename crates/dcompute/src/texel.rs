//! What textures and surfaces hold.

use crate::sealed::Sealed;
use bytemuck::{Pod, Zeroable};
use dcompute_abi::image::{Channel, ImageType};

/// A byte that stands for a number from 0 to 1. A texture of these gives floats, and can filter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Unorm8(pub u8);

// SAFETY: it is a byte.
unsafe impl Zeroable for Unorm8 {}
// SAFETY: as above.
unsafe impl Pod for Unorm8 {}

impl From<f32> for Unorm8 {
    /// The nearest one. NaN gives zero.
    #[inline]
    fn from(value: f32) -> Self {
        Self((value * 255.0 + 0.5) as u8)
    }
}

impl From<Unorm8> for f32 {
    #[inline]
    fn from(value: Unorm8) -> Self {
        f32::from(value.0) / 255.0
    }
}

/// An element of a texture or surface: `f32`, `u32`, `i32`, `u8` or [`Unorm8`], or four of one.
pub trait Texel: Sealed + Pod {
    /// What sampling gives: the texel's own type, but `f32` in place of [`Unorm8`].
    type Sample: Pod;

    #[doc(hidden)]
    const CHANNELS: (Channel, u8);
    #[doc(hidden)]
    fn from_sampled(words: [u32; 4]) -> Self::Sample;
}

impl Sealed for Unorm8 {}

macro_rules! texels {
    ($($ty:ty: $channel:ident, $Sample:ty, $convert:expr;)*) => {$(
        impl Texel for $ty {
            type Sample = $Sample;
            const CHANNELS: (Channel, u8) = (Channel::$channel, 1);

            #[inline]
            fn from_sampled(words: [u32; 4]) -> Self::Sample {
                $convert(words[0])
            }
        }

        impl Sealed for [$ty; 4] {}

        impl Texel for [$ty; 4] {
            type Sample = [$Sample; 4];
            const CHANNELS: (Channel, u8) = (Channel::$channel, 4);

            #[inline]
            fn from_sampled(words: [u32; 4]) -> Self::Sample {
                words.map($convert)
            }
        }
    )*};
}

texels! {
    u8: U8, u8, |word| word as u8;
    Unorm8: Unorm8, f32, f32::from_bits;
    u32: U32, u32, u32::from;
    i32: I32, i32, u32::cast_signed;
    f32: F32, f32, f32::from_bits;
}

/// The type of an image of `T` in `D` dimensions.
pub const fn image_type<T: Texel, const D: usize>() -> ImageType {
    assert!(matches!(D, 1..=3), "an image has one, two or three dimensions");
    ImageType { dimensions: D as u8, channel: T::CHANNELS.0, channels: T::CHANNELS.1 }
}
