//! Does in software what the texture units do.

use crate::{Texel, Unorm8, math::floor, platform::Word};
use core::{array, ptr};
use dcompute_abi::image::{Channel, Edge, Sampler};

/// What an image's handle is the address of.
pub struct HostImage {
    /// Row after row, and layer after layer.
    pub texels: *mut u8,
    /// The number of texels along each axis.
    pub size: [usize; 3],
    /// That of a texture.
    pub sampler: Sampler,
}

impl HostImage {
    unsafe fn at<'a>(handle: usize) -> &'a Self {
        // SAFETY: the caller passes a handle that the runtime made.
        unsafe { &*ptr::with_exposed_provenance(handle) }
    }

    fn texel<T>(&self, [x, y, z]: [usize; 3]) -> *mut T {
        self.texels.cast::<T>().wrapping_add((z * self.size[1] + y) * self.size[0] + x)
    }

    /// The texel that stands for `index` along `axis`, unless that is the border.
    fn wrap(&self, index: i64, axis: usize) -> Option<usize> {
        let size = self.size[axis] as i64;
        let inside = match self.sampler.edge {
            Edge::Repeat => index.rem_euclid(size),
            Edge::Mirror => index.rem_euclid(2 * size).min((!index).rem_euclid(2 * size)),
            Edge::Border => (0..size).contains(&index).then_some(index)?,
            _ => index.clamp(0, size - 1),
        };
        Some(inside as usize)
    }

    /// The channels of a texture's texel, as sampling gives them.
    unsafe fn fetch<T: Texel, const D: usize>(&self, indices: [i64; D]) -> Option<[u32; 4]> {
        let mut position = [0; 3];
        for axis in 0..D {
            position[axis] = self.wrap(indices[axis], axis)?;
        }
        // SAFETY: the position is inside, and nothing writes a texture during a launch.
        let texel = unsafe { self.texel::<T>(position).read() };
        let (bytes, mut words) = (bytemuck::bytes_of(&texel), [0; 4]);
        for (word, bytes) in words.iter_mut().zip(bytes.chunks(T::CHANNELS.0.bytes())) {
            *word = match T::CHANNELS.0 {
                Channel::U8 => bytes[0].into(),
                Channel::Unorm8 => f32::from(Unorm8(bytes[0])).to_bits(),
                _ => bytemuck::pod_read_unaligned(bytes),
            };
        }
        Some(words)
    }
}

pub(crate) unsafe fn sample<T: Texel, const D: usize>(
    handle: usize,
    position: [f32; D],
    _: [usize; D],
) -> [u32; 4] {
    // SAFETY: the caller passes a texture of this type.
    let image = unsafe { HostImage::at(handle) };
    // SAFETY: as above.
    let fetch = |indices: [f32; D]| unsafe { image.fetch::<T, D>(indices.map(|it| it as i64)) };
    if !image.sampler.is_linear {
        return fetch(position.map(floor)).unwrap_or_default();
    }
    let (centred, mut sum) = (position.map(|it| it - 0.5), [0f32; 4]);
    for corner in 0..1 << D {
        let step = |axis: usize| (corner >> axis & 1) as f32;
        let indices = array::from_fn(|axis| floor(centred[axis]) + step(axis));
        let weight: f32 = (0..D).map(|axis| 1.0 - (centred[axis] - indices[axis]).abs()).product();
        if let Some(words) = fetch(indices).filter(|_| weight > 0.0) {
            sum = array::from_fn(|channel| sum[channel] + weight * f32::from_bits(words[channel]));
        }
    }
    sum.map(f32::to_bits)
}

pub(crate) unsafe fn read<T: Texel, const D: usize>(handle: usize, position: [u32; 3]) -> u128 {
    let mut bytes = [0; 16];
    // SAFETY: the caller passes a surface of this type, and a position in it.
    unsafe {
        let texel = HostImage::at(handle).texel::<T>(position.map(|it| it as usize)).cast::<u8>();
        (0..size_of::<T>()).for_each(|at| u8::racy_load(texel.add(at), &raw mut bytes[at]));
    }
    u128::from_le_bytes(bytes)
}

pub(crate) unsafe fn write<T: Texel, const D: usize>(
    handle: usize,
    position: [u32; 3],
    bits: u128,
) {
    let mut bytes = bits.to_le_bytes();
    // SAFETY: as in `read`.
    unsafe {
        let texel = HostImage::at(handle).texel::<T>(position.map(|it| it as usize)).cast::<u8>();
        (0..size_of::<T>()).for_each(|at| u8::racy_store(&raw mut bytes[at], texel.add(at)));
    }
}
