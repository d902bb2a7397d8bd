//! Textures and surfaces.

use crate::command::{Command, Direction};
use crate::engine::{GRANULE, ImageSpec, NativeImage};
use crate::resource::{Owned, Resource};
use crate::{
    Device, Error, Result, Sampler, Slice, Stream, Texel, stream::Target, timeline::Access,
};
use dcompute::__private::image_type;
use std::{array, fmt, marker::PhantomData, panic::AssertUnwindSafe, sync::Arc};

// The fields drop in this order, so that the resource is the last owner of the driver's image.
pub(crate) struct Image {
    pub native: AssertUnwindSafe<Arc<dyn NativeImage>>,
    pub resource: Arc<Resource>,
    pub spec: ImageSpec,
}

impl Image {
    /// With no `texels` it is zeroed.
    fn new<T: Texel, const D: usize>(
        device: &Device,
        size: [usize; D],
        texels: Option<&[T]>,
        sampler: Option<Sampler>,
    ) -> Result<Self> {
        let (ty, most) = (image_type::<T, D>(), device.properties().max_image_side[D - 1]);
        if most == 0 {
            return Err(Error::invalid(format!("{} has no textures or surfaces", device.name())));
        }
        if size.iter().any(|side| !(1..=most).contains(side)) {
            let name = device.name();
            return Err(Error::invalid(format!(
                "an image cannot have the size {size:?}: on {name} each side must be from 1 to {most}"
            )));
        }
        if sampler.is_some_and(|sampler| sampler.is_linear) && !ty.channel.samples_as_float() {
            let advice = "use `Sampler::nearest()`, or texels of `f32` or `Unorm8`";
            return Err(Error::invalid(format!(
                "a texture of integers cannot be filtered; {advice}"
            )));
        }
        let size = array::from_fn(|axis| size.get(axis).copied().unwrap_or(1));
        let spec = ImageSpec { ty, size, sampler };
        check_count(&spec, texels.map_or(spec.texel_count(), <[T]>::len))?;
        let (target, scheduler) = (device.main_target("a new image")?, device.scheduler());
        let first =
            texels.map_or_else(|| device.zeros(spec.texel_count()), |it| device.upload(it))?;
        scheduler.sweep()?;
        let native = scheduler.with_room(|| scheduler.driver.create_image(&spec))?;
        let resource =
            Resource::new(device, Owned::Object(Box::new(native.clone())), spec.bytes(), &[]);
        let image = Self { native: AssertUnwindSafe(native), resource, spec };
        image.copy(target, &first, Direction::ToImage).map(|()| image)
    }

    /// Where a copy goes that names `stream`, or none.
    fn target<'a>(&self, stream: Option<&'a Stream>) -> Result<Target<'a>> {
        let device = &self.resource.device;
        let Some(stream) = stream else { return device.main_target("a copy") };
        device.check_owns("the stream", stream.device()).map_err(Error::invalid)?;
        stream.target("a copy")
    }

    /// The caller has borrowed whichever is written mutably.
    fn copy<T>(&self, target: Target, texels: &Slice<T>, direction: Direction) -> Result<()> {
        check_count(&self.spec, texels.len())?;
        let device = &self.resource.device;
        device.check_owns("the buffer", texels.device()).map_err(Error::invalid)?;
        if !texels.address().is_multiple_of(GRANULE as u64) {
            let reason = format!(
                "a view that is copied to or from an image must begin at a multiple of {GRANULE} bytes"
            );
            return Err(Error::invalid(reason));
        }
        let uses = match direction {
            Direction::ToImage => {
                [(texels.resource(), Access::Read), (&self.resource, Access::Overwrite)]
            }
            Direction::FromImage => [(&self.resource, Access::Read), texels.as_written()],
        };
        let (image, address, bytes) = (self.native.clone(), texels.address(), texels.bytes());
        let copy = [Command::CopyImage { image, address, bytes, direction }];
        // SAFETY: the length and the alignment are checked.
        unsafe { device.submit(target, &copy, uses.into_iter()).map(drop) }
    }
}

fn check_count(spec: &ImageSpec, given: usize) -> Result<()> {
    let (size, count) = (&spec.size[..spec.ty.dimensions.into()], spec.texel_count());
    match given == count {
        true => Ok(()),
        false => Err(Error::invalid(format!(
            "an image of size {size:?} has {count} texels, not {given}"
        ))),
    }
}

macro_rules! images {
    ($($(#[$docs:meta])* $Image:ident;)*) => {$(
        $(#[$docs])*
        ///
        /// Its texels are listed with x varying fastest. Dropping it does not wait.
        pub struct $Image<T, const D: usize>(pub(crate) Image, PhantomData<fn() -> T>);

        impl<T: Texel, const D: usize> $Image<T, D> {
            /// The number of texels along each axis.
            pub fn size(&self) -> [usize; D] {
                array::from_fn(|axis| self.0.spec.size[axis])
            }

            /// Queues a copy of all texels from a buffer.
            pub fn copy_from(&mut self, texels: &Slice<T>) -> Result<()> {
                self.0.copy(self.0.target(None)?, texels, Direction::ToImage)
            }

            /// [`Self::copy_from`], in `stream`.
            pub fn copy_from_on(&mut self, texels: &Slice<T>, stream: &Stream) -> Result<()> {
                self.0.copy(self.0.target(Some(stream))?, texels, Direction::ToImage)
            }

            /// Queues a copy of all texels to a buffer.
            pub fn copy_to(&self, texels: &mut Slice<T>) -> Result<()> {
                self.0.copy(self.0.target(None)?, texels, Direction::FromImage)
            }

            /// [`Self::copy_to`], in `stream`.
            pub fn copy_to_on(&self, texels: &mut Slice<T>, stream: &Stream) -> Result<()> {
                self.0.copy(self.0.target(Some(stream))?, texels, Direction::FromImage)
            }

            /// Copies the texels to the host, as [`Slice::to_vec`] does.
            pub fn to_vec(&self) -> Result<Vec<T>> {
                self.0.resource.device.check_not_recording("a read")?;
                let mut texels = self.0.resource.device.zeros(self.0.spec.texel_count())?;
                self.copy_to(&mut texels)?;
                texels.to_vec()
            }
        }

        impl<T: Texel, const D: usize> fmt::Debug for $Image<T, D> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($Image)).field(&self.size()).finish()
            }
        }
    )*};
}

images! {
    /// An image in `D` dimensions that kernels sample.
    Texture;
    /// An image in `D` dimensions that kernels read and write.
    Surface;
}

macro_rules! constructors {
    ($($D:literal: $texture:ident, $surface:ident;)*) => {
        impl Device {$(
            /// A new texture that holds a copy of `texels`.
            pub fn $texture<T: Texel>(&self, size: [usize; $D], texels: &[T], sampler: Sampler) -> Result<Texture<T, $D>> {
                Ok(Texture(Image::new(self, size, Some(texels), Some(sampler))?, PhantomData))
            }

            /// A new surface whose texels are all zero.
            pub fn $surface<T: Texel>(&self, size: [usize; $D]) -> Result<Surface<T, $D>> {
                Ok(Surface(Image::new::<T, $D>(self, size, None, None)?, PhantomData))
            }
        )*}
    };
}

constructors! {
    1: texture_1d, surface_1d;
    2: texture_2d, surface_2d;
    3: texture_3d, surface_3d;
}
