//! Textures and surfaces.

use super::{OpenCl, failure, memory::pointer};
use crate::engine::{Direction, ImageSpec, Images, StreamId};
use crate::{Edge, Error, Result};
use dcompute_abi::image::Channel;
use opencl3::error_codes::*;
use opencl3::memory::{self, *};
use opencl3::types::cl_image_format;
use std::ptr;

pub struct Image {
    pub memory: memory::Image,
    /// Only a texture has one.
    pub sampler: Option<Sampler>,
    size: [usize; 3],
}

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

impl OpenCl {
    fn create_sampler(&self, sampler: crate::Sampler) -> opencl3::Result<Sampler> {
        let edge = match sampler.edge {
            Edge::Repeat => CL_ADDRESS_REPEAT,
            Edge::Mirror => CL_ADDRESS_MIRRORED_REPEAT,
            Edge::Border => CL_ADDRESS_CLAMP,
            _ => CL_ADDRESS_CLAMP_TO_EDGE,
        };
        let filter = if sampler.is_linear { CL_FILTER_LINEAR } else { CL_FILTER_NEAREST };
        Sampler::create(&self.context, opencl3::types::CL_TRUE, edge, filter)
    }
}

impl Images for OpenCl {
    fn create_image(&mut self, spec: &ImageSpec) -> Result<u64> {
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
            memory::Image::create(
                &self.context,
                flags,
                &format(spec),
                &description,
                ptr::null_mut(),
            )
        };
        let memory = memory.map_err(|error| match error.0 {
            CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_RESOURCES | CL_OUT_OF_HOST_MEMORY => {
                Error::OutOfMemory { bytes: spec.bytes() as u128 }
            }
            _ => failure(format!("it cannot make an image of {:?}: {error}", spec.ty)),
        })?;
        let sampler = spec.sampler.map(|sampler| self.create_sampler(sampler)).transpose();
        let key = memory.get().addr() as u64;
        self.images
            .insert(key, Image { memory, sampler: sampler.map_err(failure)?, size: spec.size });
        Ok(key)
    }

    fn destroy_image(&mut self, image: u64) {
        self.images.remove(&image);
    }

    unsafe fn copy_image(
        &mut self,
        stream: StreamId,
        image: u64,
        address: u64,
        direction: Direction,
    ) -> Result<()> {
        let (&start, &bytes) = self.allocations.range(..=address).next_back().expect("it is ours");
        let Image { memory, size, .. } = self.images.get_mut(&image).expect("it is alive");
        let (queue, offset, origin) = (&self.streams[stream], (address - start) as usize, [0; 3]);
        let (origin, size) = (origin.as_ptr(), size.as_ptr());
        // SAFETY: the caller's promise. A buffer made over shared virtual memory is that memory.
        unsafe {
            let mut buffer =
                Buffer::<u8>::create(&self.context, CL_MEM_USE_HOST_PTR, bytes, pointer(start))
                    .map_err(failure)?;
            match direction {
                Direction::ToImage => {
                    queue.enqueue_copy_buffer_to_image(&buffer, memory, offset, origin, size, &[])
                }
                Direction::FromImage => queue.enqueue_copy_image_to_buffer(
                    memory,
                    &mut buffer,
                    origin,
                    size,
                    offset,
                    &[],
                ),
            }
        }
        .and_then(|_| queue.flush())
        .map_err(failure)
    }
}
