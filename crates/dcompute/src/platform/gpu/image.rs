//! The texture units.

use super::intrinsics;
use crate::{Texel, texel::image_type};

#[inline]
pub(crate) unsafe fn sample<T: Texel, const D: usize>(
    image: usize,
    position: [f32; D],
    size: [usize; D],
) -> [u32; 4] {
    // Repeating and mirroring need coordinates from 0 to 1, in CUDA and in Vulkan.
    let scaled =
        |axis: usize| if axis < D { position[axis] / size[axis] as u32 as f32 } else { 0.0 };
    // SAFETY: the caller passes a texture of this type.
    bytemuck::cast(unsafe {
        intrinsics::sample(
            const { image_type::<T, D>().pack() },
            image,
            scaled(0),
            scaled(1),
            scaled(2),
        )
    })
}

#[inline]
pub(crate) unsafe fn read<T: Texel, const D: usize>(image: usize, [x, y, z]: [u32; 3]) -> u128 {
    // SAFETY: the caller passes a surface of this type, and a position in it.
    unsafe { intrinsics::read_texel(const { image_type::<T, D>().pack() }, image, x, y, z) }
}

#[inline]
pub(crate) unsafe fn write<T: Texel, const D: usize>(
    image: usize,
    [x, y, z]: [u32; 3],
    bits: u128,
) {
    // SAFETY: as in `read`.
    unsafe { intrinsics::write_texel(const { image_type::<T, D>().pack() }, image, x, y, z, bits) }
}
