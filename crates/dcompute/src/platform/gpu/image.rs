//! The texture units.

use crate::{Texel, texel::image_type};

unsafe extern "C" {
    fn __dcompute_sample(ty: u32, image: usize, x: f32, y: f32, z: f32) -> u128;
    fn __dcompute_read_texel(ty: u32, image: usize, x: u32, y: u32, z: u32) -> u128;
    fn __dcompute_write_texel(ty: u32, image: usize, x: u32, y: u32, z: u32, bits: u128);
}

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
        __dcompute_sample(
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
    unsafe { __dcompute_read_texel(const { image_type::<T, D>().pack() }, image, x, y, z) }
}

#[inline]
pub(crate) unsafe fn write<T: Texel, const D: usize>(
    image: usize,
    [x, y, z]: [u32; 3],
    bits: u128,
) {
    // SAFETY: as in `read`.
    unsafe { __dcompute_write_texel(const { image_type::<T, D>().pack() }, image, x, y, z, bits) }
}
