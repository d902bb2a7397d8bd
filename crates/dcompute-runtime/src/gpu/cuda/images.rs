//! CUDA's arrays, with a texture or surface object on each.

use super::{Cuda, allocation_failure, failure};
use crate::engine::{Direction, ImageSpec, Images, StreamId};
use crate::{Edge, Result, Sampler};
use cudarc::driver::sys::{
    self, CUaddress_mode::*, CUarray_format::*, CUfilter_mode::*, CUmemorytype::*,
};
use dcompute_abi::image::{Channel, ImageType};
use std::ptr::{null, null_mut};

pub struct Image {
    array: sys::CUarray,
    pub object: u64,
    spec: ImageSpec,
}

fn array_descriptor(ImageSpec { ty, size, sampler }: &ImageSpec) -> sys::CUDA_ARRAY3D_DESCRIPTOR {
    // An axis that the array lacks is zero.
    let side = |axis: usize| if axis < ty.dimensions.into() { size[axis] } else { 0 };
    sys::CUDA_ARRAY3D_DESCRIPTOR {
        Width: side(0),
        Height: side(1),
        Depth: side(2),
        Format: match ty.channel {
            Channel::U8 | Channel::Unorm8 => CU_AD_FORMAT_UNSIGNED_INT8,
            Channel::U32 => CU_AD_FORMAT_UNSIGNED_INT32,
            Channel::I32 => CU_AD_FORMAT_SIGNED_INT32,
            Channel::F32 => CU_AD_FORMAT_FLOAT,
        },
        NumChannels: ty.channels.into(),
        Flags: if sampler.is_some() { 0 } else { sys::CUDA_ARRAY3D_SURFACE_LDST },
    }
}

fn texture_descriptor(sampler: Sampler, ty: ImageType) -> sys::CUDA_TEXTURE_DESC {
    let edge = match sampler.edge {
        Edge::Repeat => CU_TR_ADDRESS_MODE_WRAP,
        Edge::Mirror => CU_TR_ADDRESS_MODE_MIRROR,
        Edge::Border => CU_TR_ADDRESS_MODE_BORDER,
        _ => CU_TR_ADDRESS_MODE_CLAMP,
    };
    let integers = if ty.channel.samples_as_float() { 0 } else { sys::CU_TRSF_READ_AS_INTEGER };
    sys::CUDA_TEXTURE_DESC {
        // The hardware takes a row for a picture one texel high, and would blend in the border above.
        addressMode: std::array::from_fn(|axis| {
            if axis < ty.dimensions.into() { edge } else { CU_TR_ADDRESS_MODE_CLAMP }
        }),
        filterMode: if sampler.is_linear {
            CU_TR_FILTER_MODE_LINEAR
        } else {
            CU_TR_FILTER_MODE_POINT
        },
        flags: sys::CU_TRSF_NORMALIZED_COORDINATES | integers,
        // SAFETY: zero is the default of every field.
        ..unsafe { std::mem::zeroed() }
    }
}

impl Images for Cuda {
    fn create_image(&mut self, spec: &ImageSpec) -> Result<u64> {
        let (mut array, mut object) = (null_mut(), 0);
        self.bind()?;
        // SAFETY: the descriptors are whole, and zero is valid for every field of the resource's.
        unsafe {
            let created = sys::cuArray3DCreate_v2(&mut array, &array_descriptor(spec)).result();
            created.map_err(|error| allocation_failure(error, spec.bytes()))?;
            let mut resource: sys::CUDA_RESOURCE_DESC = std::mem::zeroed();
            resource.resType = sys::CUresourcetype::CU_RESOURCE_TYPE_ARRAY;
            resource.res.array.hArray = array;
            let created = match spec.sampler.map(|it| texture_descriptor(it, spec.ty)) {
                Some(texture) => sys::cuTexObjectCreate(&mut object, &resource, &texture, null()),
                None => sys::cuSurfObjectCreate(&mut object, &resource),
            };
            if let Err(error) = created.result() {
                sys::cuArrayDestroy(array);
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
            // SAFETY: nothing uses them. A failure only leaks them.
            unsafe {
                match spec.sampler {
                    Some(_) => sys::cuTexObjectDestroy(object),
                    None => sys::cuSurfObjectDestroy(object),
                };
                sys::cuArrayDestroy(array);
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
        let (row, [_, height, depth]) = (spec.size[0] * spec.ty.texel_bytes(), spec.size);
        let sides = [(CU_MEMORYTYPE_UNIFIED, address, null_mut()), (CU_MEMORYTYPE_ARRAY, 0, array)];
        let [from, to] = if direction == Direction::ToImage { sides } else { [sides[1], sides[0]] };
        let copy = sys::CUDA_MEMCPY3D {
            srcXInBytes: 0,
            srcY: 0,
            srcZ: 0,
            srcLOD: 0,
            srcMemoryType: from.0,
            srcHost: null(),
            srcDevice: from.1,
            srcArray: from.2,
            reserved0: null_mut(),
            srcPitch: row,
            srcHeight: height,
            dstXInBytes: 0,
            dstY: 0,
            dstZ: 0,
            dstLOD: 0,
            dstMemoryType: to.0,
            dstHost: null_mut(),
            dstDevice: to.1,
            dstArray: to.2,
            reserved1: null_mut(),
            dstPitch: row,
            dstHeight: height,
            WidthInBytes: row,
            Height: height,
            Depth: depth,
        };
        // SAFETY: the caller's promise.
        unsafe { sys::cuMemcpy3DAsync_v2(&copy, self.stream(stream)?) }.result().map_err(failure)
    }
}
