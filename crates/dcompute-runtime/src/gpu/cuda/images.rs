//! CUDA's arrays, with a texture or surface object on each.

use super::api::*;
use super::{Cuda, allocation_failure, failure};
use crate::engine::{Direction, ImageSpec, Images, StreamId};
use crate::{Edge, Result, Sampler};
use dcompute_abi::image::{Channel, ImageType};
use std::array;
use std::ptr::{null, null_mut};

pub struct Image {
    array: CUarray,
    pub object: u64,
    spec: ImageSpec,
}

fn array_descriptor(ImageSpec { ty, size, sampler }: &ImageSpec) -> ArrayDescriptor {
    ArrayDescriptor {
        size: array::from_fn(|axis| if axis < ty.dimensions.into() { size[axis] } else { 0 }),
        format: match ty.channel {
            Channel::U8 | Channel::Unorm8 => ArrayFormat::UnsignedInt8,
            Channel::U32 => ArrayFormat::UnsignedInt32,
            Channel::I32 => ArrayFormat::SignedInt32,
            Channel::F32 => ArrayFormat::Float,
        },
        channels: ty.channels.into(),
        flags: if sampler.is_some() { 0 } else { CUDA_ARRAY3D_SURFACE_LDST },
    }
}

fn texture_descriptor(sampler: Sampler, ty: ImageType) -> TextureDescriptor {
    let edge = match sampler.edge {
        Edge::Repeat => AddressMode::Wrap,
        Edge::Mirror => AddressMode::Mirror,
        Edge::Border => AddressMode::Border,
        _ => AddressMode::Clamp,
    };
    let integers = if ty.channel.samples_as_float() { 0 } else { CU_TRSF_READ_AS_INTEGER };
    TextureDescriptor {
        // The hardware treats a 1D texture as a picture one texel high, and would blend in the
        // border above it.
        address_modes: array::from_fn(|axis| {
            if axis < ty.dimensions.into() { edge } else { AddressMode::Clamp }
        }),
        filter_mode: if sampler.is_linear { FilterMode::Linear } else { FilterMode::Point },
        flags: CU_TRSF_NORMALIZED_COORDINATES | integers,
        rest: [0; _],
    }
}

impl Images for Cuda {
    fn create_image(&mut self, spec: &ImageSpec) -> Result<u64> {
        let (api, mut array, mut object) = (self.api, null_mut(), 0);
        self.bind()?;
        // SAFETY: the context is current, and each descriptor outlives its call.
        unsafe {
            let created = api.cuArray3DCreate_v2(&mut array, &array_descriptor(spec));
            created.map_err(|error| allocation_failure(error, spec.bytes()))?;
            let kind = CU_RESOURCE_TYPE_ARRAY;
            let resource = ResourceDescriptor { kind, array, rest_of_union: [0; _], flags: 0 };
            let created = match spec.sampler.map(|it| texture_descriptor(it, spec.ty)) {
                Some(texture) => api.cuTexObjectCreate(&mut object, &resource, &texture, null()),
                None => api.cuSurfObjectCreate(&mut object, &resource),
            };
            if let Err(error) = created {
                let _ = api.cuArrayDestroy(array);
                return Err(failure(error));
            }
        }
        self.images.insert(array.addr() as u64, Image { array, object, spec: *spec });
        Ok(array.addr() as u64)
    }

    fn destroy_image(&mut self, image: u64) {
        if let (Some(Image { array, object, spec }), Ok(())) =
            (self.images.remove(&image), self.bind())
        {
            // SAFETY: no queued work uses the object or its array. A failure only leaks them.
            unsafe {
                let _ = match spec.sampler {
                    Some(_) => self.api.cuTexObjectDestroy(object),
                    None => self.api.cuSurfObjectDestroy(object),
                };
                let _ = self.api.cuArrayDestroy(array);
            }
        }
    }

    unsafe fn copy_image(
        &mut self,
        stream: StreamId,
        image: u64,
        address: u64,
        direction: Direction,
    ) -> Result<()> {
        let Image { array, spec, .. } = self.images[&image];
        let (pitch, [_, height, depth]) = (spec.size[0] * spec.ty.texel_bytes(), spec.size);
        let side = |memory_type, device, array| CopySide {
            origin: [0; 3],
            level_of_detail: 0,
            memory_type,
            host: null_mut(),
            device,
            array,
            reserved: null_mut(),
            pitch,
            height,
        };
        let buffer = side(MemoryType::Unified, address, null_mut());
        let image = side(MemoryType::Array, 0, array);
        let (source, destination) = match direction {
            Direction::ToImage => (buffer, image),
            Direction::FromImage => (image, buffer),
        };
        let copy = Copy3d { source, destination, size: [pitch, height, depth] };
        // SAFETY: the caller promises room for all the texels at `address`.
        unsafe { self.api.cuMemcpy3DAsync_v2(&copy, self.stream(stream)?) }.map_err(failure)
    }
}
