//! CUDA's arrays, with a texture or surface object on each.

use super::api::*;
use super::context::{Context, Handle};
use crate::command::Direction;
use crate::engine::{ImageSpec, NativeImage};
use crate::{Edge, Result, Sampler};
use dcompute_abi::image::{Channel, ImageType};
use std::ptr::{null, null_mut};
use std::{array, sync::Arc};

pub struct Image {
    array: Handle,
    object: u64,
    spec: ImageSpec,
    context: Arc<Context>,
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

impl Image {
    pub fn new(context: &Arc<Context>, spec: &ImageSpec) -> Result<Self> {
        let (mut array, mut object) = (null_mut(), 0);
        // SAFETY: each descriptor outlives its call.
        context.with(|api| unsafe {
            api.cuArray3DCreate_v2(&mut array, &array_descriptor(spec))?;
            let kind = CU_RESOURCE_TYPE_ARRAY;
            let resource = ResourceDescriptor { kind, array, rest_of_union: [0; _], flags: 0 };
            let created = match spec.sampler.map(|it| texture_descriptor(it, spec.ty)) {
                Some(texture) => api.cuTexObjectCreate(&mut object, &resource, &texture, null()),
                None => api.cuSurfObjectCreate(&mut object, &resource),
            };
            created.inspect_err(|_| _ = api.cuArrayDestroy(array))
        })?;
        Ok(Self { array: Handle(array), object, spec: *spec, context: context.clone() })
    }

    /// A copy of all its texels, to or from `address`.
    pub fn copy(&self, address: u64, direction: Direction) -> Copy3d {
        let [width, height, depth] = self.spec.size;
        let pitch = width * self.spec.ty.texel_bytes();
        let buffer = CopySide::linear(address, pitch, height);
        let image = CopySide {
            memory_type: MemoryType::Array,
            array: self.array.0,
            ..CopySide::linear(0, pitch, height)
        };
        let (source, destination) = match direction {
            Direction::ToImage => (buffer, image),
            Direction::FromImage => (image, buffer),
        };
        Copy3d { source, destination, size: [pitch, height, depth] }
    }
}

impl NativeImage for Image {
    fn argument(&self, _: usize) -> u64 {
        self.object
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        // SAFETY: no queued work uses the object or its array.
        self.context.destroy(|api| unsafe {
            match self.spec.sampler {
                Some(_) => api.cuTexObjectDestroy(self.object)?,
                None => api.cuSurfObjectDestroy(self.object)?,
            }
            api.cuArrayDestroy(self.array.0)
        })
    }
}
