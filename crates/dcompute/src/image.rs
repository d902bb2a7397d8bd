//! Textures and surfaces.

use crate::{Texel, platform::image as platform};
use core::{marker::PhantomData, ptr};
use dcompute_abi::{image::unpack_axis, record::RawArgument};

macro_rules! images {
    ($($(#[$docs:meta])* $Image:ident: $($Alias:ident = $count:literal),*;)*) => {$(
        $(#[$docs])*
        #[derive(Clone, Copy)]
        pub struct $Image<'a, T: Texel, const D: usize> {
            handle: usize,
            packed_size: usize,
            // Its texels may change, so it must stay with its thread.
            texels: PhantomData<(&'a T, *mut T)>,
        }

        $(
            #[doc = concat!("A [`", stringify!($Image), "`] with ", $count, " as its number of axes.")]
            pub type $Alias<'a, T> = $Image<'a, T, $count>;
        )*

        impl<T: Texel, const D: usize> $Image<'_, T, D> {
            /// # Safety
            /// `raw` must be an image of this kind and type.
            #[inline]
            pub(crate) unsafe fn from_raw(raw: &RawArgument) -> Self {
                let handle = raw.pointer.expose_provenance();
                Self { handle, packed_size: raw.length, texels: PhantomData }
            }

            /// The number of texels along each axis.
            #[inline]
            pub fn size(self) -> [usize; D] {
                core::array::from_fn(|axis| unpack_axis(self.packed_size, axis))
            }

            /// The number of texels along x.
            #[inline]
            pub fn width(self) -> usize {
                unpack_axis(self.packed_size, 0)
            }

            /// The number of texels along y, or 1 if there is no such axis.
            #[inline]
            pub fn height(self) -> usize {
                unpack_axis(self.packed_size, 1)
            }

            /// The number of texels along z, or 1 if there is no such axis.
            #[inline]
            pub fn depth(self) -> usize {
                unpack_axis(self.packed_size, 2)
            }
        }
    )*};
}

images! {
    /// A read-only image that the texture units filter. The host chooses its sampler.
    Texture: Texture1d = 1, Texture2d = 2, Texture3d = 3;
    /// An image that every thread may read and write by whole texels.
    ///
    /// Reading a texel that the same launch writes gives an unspecified value, even after a barrier.
    Surface: Surface1d = 1, Surface2d = 2, Surface3d = 3;
}

impl<T: Texel, const D: usize> Texture<'_, T, D> {
    /// The value at `position`, which counts texels: the first one's centre is at 0.5.
    ///
    /// GPUs blend with weights of 8 bits, and may take either texel on the line between two.
    #[inline]
    pub fn sample(self, position: [f32; D]) -> T::Sample {
        // SAFETY: the handle is that of such a texture.
        T::from_sampled(unsafe { platform::sample::<T, D>(self.handle, position, self.size()) })
    }
}

impl<T: Texel, const D: usize> Surface<'_, T, D> {
    #[inline]
    #[track_caller]
    fn checked(self, position: [usize; D]) -> [u32; 3] {
        let mut inside = [0; 3];
        for (axis, index) in position.into_iter().enumerate() {
            let size = unpack_axis(self.packed_size, axis);
            assert!(
                index < size,
                "texel out of bounds: the size along axis {axis} is {size} but the index is {index}"
            );
            inside[axis] = index as u32;
        }
        inside
    }

    /// Reads a texel. Panics if `position` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn read(self, position: [usize; D]) -> T {
        // SAFETY: the position is checked. A texel is the low bytes, and takes any bits.
        unsafe {
            let bits = platform::read::<T, D>(self.handle, self.checked(position));
            ptr::from_ref::<u128>(&bits).cast::<T>().read()
        }
    }

    /// Writes a texel. Panics if `position` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn write(self, position: [usize; D], texel: T) {
        let mut bits = 0u128;
        // SAFETY: as in `read`.
        unsafe {
            ptr::from_mut(&mut bits).cast::<T>().write(texel);
            platform::write::<T, D>(self.handle, self.checked(position), bits);
        }
    }
}
