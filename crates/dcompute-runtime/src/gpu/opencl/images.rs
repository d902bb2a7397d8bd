//! Textures and surfaces.

use super::{Opened, failure};
use crate::command::Direction;
use crate::engine::{ImageSpec, NativeImage, pointer};
use crate::{Edge, Error, Result};
use dcompute_abi::image::Channel;
use opencl3::command_queue::{
    CommandQueue, enqueue_copy_buffer_to_image, enqueue_copy_image_to_buffer,
};
use opencl3::error_codes::CL_OUT_OF_RESOURCES;
use opencl3::memory::{self, *};
use opencl3::{context::Context, event::Event, types::cl_image_format};
use std::ptr;

pub struct Image {
    pub memory: memory::Image,
    /// Only a texture has one.
    pub sampler: Option<Sampler>,
    size: [usize; 3],
}

// SAFETY: OpenCL's calls on memory objects and samplers are thread-safe.
unsafe impl Sync for Image {}

impl NativeImage for Image {}

/// A kernel only moves a surface's bits, so that has an unsigned format of its texel's size.
fn format(ImageSpec { ty, sampler, .. }: &ImageSpec) -> cl_image_format {
    let (channels, channel) = match (sampler, ty.texel_bytes()) {
        (Some(_), _) => (ty.channels, ty.channel),
        (None, 1) => (1, Channel::U8),
        (None, bytes) => (bytes as u8 / 4, Channel::U32),
    };
    cl_image_format {
        image_channel_order: if channels == 1 { CL_R } else { CL_RGBA },
        // SPIR-V 1.0 cannot ask for a signed read, and the bits are the same.
        image_channel_data_type: match channel {
            Channel::U8 => CL_UNSIGNED_INT8,
            Channel::Unorm8 => CL_UNORM_INT8,
            Channel::U32 | Channel::I32 => CL_UNSIGNED_INT32,
            Channel::F32 => CL_FLOAT,
        },
    }
}

fn create_sampler(context: &Context, sampler: crate::Sampler) -> opencl3::Result<Sampler> {
    let edge = match sampler.edge {
        Edge::Repeat => CL_ADDRESS_REPEAT,
        Edge::Mirror => CL_ADDRESS_MIRRORED_REPEAT,
        Edge::Border => CL_ADDRESS_CLAMP,
        _ => CL_ADDRESS_CLAMP_TO_EDGE,
    };
    let filter = if sampler.is_linear { CL_FILTER_LINEAR } else { CL_FILTER_NEAREST };
    Sampler::create(context, opencl3::types::CL_TRUE, edge, filter)
}

impl Image {
    pub fn new(context: &Context, spec: &ImageSpec) -> Result<Self> {
        let kinds = [CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE3D];
        let description = cl_image_desc {
            image_type: kinds[usize::from(spec.ty.dimensions) - 1],
            image_width: spec.size[0],
            image_height: spec.size[1],
            image_depth: spec.size[2],
            image_array_size: 1,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: ptr::null_mut(),
        };
        let flags = if spec.sampler.is_some() { CL_MEM_READ_ONLY } else { CL_MEM_READ_WRITE };
        // SAFETY: both structures outlive the call, and no host memory is named.
        let memory = unsafe {
            memory::Image::create(context, flags, &format(spec), &description, ptr::null_mut())
        };
        let memory = memory.map_err(|error| match error.0 {
            CL_OUT_OF_RESOURCES => Error::OutOfMemory { bytes: 0, code: Some(error.0) },
            _ => failure(error)
                .explained(|why| format!("it cannot make an image of {:?}: {why}", spec.ty)),
        })?;
        let sampler = spec.sampler.map(|sampler| create_sampler(context, sampler)).transpose();
        Ok(Self { memory, sampler: sampler.map_err(failure)?, size: spec.size })
    }

    /// # Safety
    /// All the texels must fit at `address`.
    pub unsafe fn copy(
        &self,
        device: &Opened,
        queue: &CommandQueue,
        address: u64,
        direction: Direction,
    ) -> opencl3::Result<Event> {
        let ((start, bytes), origin, no_events) = (device.locate(address), [0; 3], ptr::null());
        let (queue, image, offset) = (queue.get(), self.memory.get(), (address - start) as usize);
        let (origin, size) = (origin.as_ptr(), self.size.as_ptr());
        // SAFETY: the caller's promise. A buffer made over shared virtual memory is that memory.
        unsafe {
            let memory =
                Buffer::<u8>::create(&device.context, CL_MEM_USE_HOST_PTR, bytes, pointer(start))?;
            let buffer = memory.get();
            Ok(Event::new(match direction {
                Direction::ToImage => enqueue_copy_buffer_to_image(
                    queue, buffer, image, offset, origin, size, 0, no_events,
                )?,
                Direction::FromImage => enqueue_copy_image_to_buffer(
                    queue, image, buffer, origin, size, offset, 0, no_events,
                )?,
            }))
        }
    }
}
