//! Images, each with a view and perhaps a sampler. They stay in the general layout.

use super::{Context, failure, heap::Heap};
use crate::command::Direction;
use crate::engine::{ImageSpec, NativeImage};
use crate::{Edge, Error, Result, Sampler, lock};
use ash::vk::{self, Format, Handle, ImageUsageFlags as Usage, SamplerAddressMode as Mode};
use dcompute_abi::image::Channel;
use gpu_allocator::{MemoryLocation, vulkan::Allocation};
use std::sync::Arc;

const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;
const WHOLE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

/// Its view is null, and its allocation empty, until they are made.
pub struct Image {
    handle: vk::Image,
    allocation: Allocation,
    view: vk::ImageView,
    /// Null for a surface. The context owns it.
    sampler: vk::Sampler,
    extent: vk::Extent3D,
    heap: Arc<Heap>,
}

impl NativeImage for Image {}

fn format(ImageSpec { ty, sampler, .. }: &ImageSpec) -> Format {
    let by_channels = match ty.channel {
        // Kernels move a surface's texels as plain bits.
        _ if sampler.is_none() && ty.texel_bytes() == 1 => [Format::R8_UINT; 2],
        _ if sampler.is_none() && ty.texel_bytes() == 4 => [Format::R32_UINT; 2],
        _ if sampler.is_none() => [Format::R32G32B32A32_UINT; 2],
        Channel::U8 => [Format::R8_UINT, Format::R8G8B8A8_UINT],
        Channel::Unorm8 => [Format::R8_UNORM, Format::R8G8B8A8_UNORM],
        Channel::U32 => [Format::R32_UINT, Format::R32G32B32A32_UINT],
        Channel::I32 => [Format::R32_SINT, Format::R32G32B32A32_SINT],
        Channel::F32 => [Format::R32_SFLOAT, Format::R32G32B32A32_SFLOAT],
    };
    by_channels[usize::from(ty.channels == 4)]
}

pub type SamplerKey = (vk::Filter, Mode, vk::BorderColor);

fn shared_sampler(context: &Context, sampler: Sampler, channel: Channel) -> Result<vk::Sampler> {
    let filter = if sampler.is_linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let mode = match sampler.edge {
        Edge::Repeat => Mode::REPEAT,
        Edge::Mirror => Mode::MIRRORED_REPEAT,
        Edge::Border => Mode::CLAMP_TO_BORDER,
        _ => Mode::CLAMP_TO_EDGE,
    };
    let border = match channel.samples_as_float() {
        true => vk::BorderColor::FLOAT_TRANSPARENT_BLACK,
        false => vk::BorderColor::INT_TRANSPARENT_BLACK,
    };
    let (mut samplers, key) = (lock(&context.samplers), (filter, mode, border));
    if let Some(&(_, known)) = samplers.iter().find(|(other, _)| *other == key) {
        return Ok(known);
    }
    let info =
        vk::SamplerCreateInfo::default().mag_filter(filter).min_filter(filter).border_color(border);
    let info = info.address_mode_u(mode).address_mode_v(mode).address_mode_w(mode);
    // SAFETY: every device has such samplers.
    let made = unsafe { context.device.create_sampler(&info, None) }.map_err(failure)?;
    samplers.push((key, made));
    Ok(made)
}

fn check_support(context: &Context, spec: &ImageSpec) -> Result<()> {
    use vk::FormatFeatureFlags as Feature;
    let (physical, format) = (&context.physical, format(spec));
    let (feature, verb) = match spec.sampler {
        None => (Feature::STORAGE_IMAGE, "write"),
        Some(Sampler { is_linear: true, .. }) => (Feature::SAMPLED_IMAGE_FILTER_LINEAR, "filter"),
        Some(_) => (Feature::SAMPLED_IMAGE, "sample"),
    };
    // SAFETY: the physical device is valid.
    let known =
        unsafe { physical.instance.get_physical_device_format_properties(physical.handle, format) };
    if !known.optimal_tiling_features.contains(feature) {
        Err(Error::invalid(format!(
            "{} cannot {verb} texels of the format {format:?}",
            physical.properties.name
        )))
    } else if spec.bytes() as u64 > physical.max_allocation {
        Err(Error::no_room(spec.bytes()))
    } else {
        Ok(())
    }
}

impl Image {
    pub fn new(heap: &Arc<Heap>, spec: &ImageSpec) -> Result<Self> {
        let (context, device) = (heap.context, &heap.context.device);
        check_support(context, spec)?;
        let sampler =
            spec.sampler.map(|it| shared_sampler(context, it, spec.ty.channel)).transpose()?;
        let [width, height, depth] = spec.size.map(|side| side as u32);
        let usage = if spec.sampler.is_some() { Usage::SAMPLED } else { Usage::STORAGE };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::from_raw(i32::from(spec.ty.dimensions) - 1))
            .format(format(spec))
            .extent(vk::Extent3D { width, height, depth })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        // SAFETY: the format and the size are checked, and the memory meets the image's requirements.
        unsafe {
            let handle = device.create_image(&info, None).map_err(failure)?;
            let mut image = Self {
                handle,
                allocation: Allocation::default(),
                view: vk::ImageView::null(),
                sampler: sampler.unwrap_or_default(),
                extent: info.extent,
                heap: heap.clone(),
            };
            let requirements = device.get_image_memory_requirements(handle);
            image.allocation = heap.reserve(requirements, MemoryLocation::GpuOnly, false)?;
            device
                .bind_image_memory(handle, image.allocation.memory(), image.allocation.offset())
                .map_err(failure)?;
            let shape = vk::ImageViewType::from_raw(info.image_type.as_raw());
            let view = vk::ImageViewCreateInfo::default()
                .image(handle)
                .view_type(shape)
                .format(info.format);
            image.view =
                device.create_image_view(&view.subresource_range(WHOLE), None).map_err(failure)?;
            Ok(image)
        }
    }

    pub fn bytes(&self) -> usize {
        self.allocation.size() as usize
    }

    pub fn descriptor(&self) -> (vk::DescriptorType, vk::DescriptorImageInfo) {
        let kind = match self.sampler.is_null() {
            true => vk::DescriptorType::STORAGE_IMAGE,
            false => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
        };
        (
            kind,
            vk::DescriptorImageInfo {
                sampler: self.sampler,
                image_view: self.view,
                image_layout: LAYOUT,
            },
        )
    }

    /// Records a copy of all texels. One to the image also sets its layout, which a new image lacks.
    ///
    /// # Safety
    /// `list` must be recording, and the texels must fit at `address`.
    pub unsafe fn copy(&self, list: vk::CommandBuffer, address: u64, direction: Direction) {
        let ((buffer, offset), device) = (self.heap.locate(address), &self.heap.context.device);
        let layer =
            vk::ImageSubresourceLayers::default().aspect_mask(WHOLE.aspect_mask).layer_count(1);
        let region = vk::BufferImageCopy::default().buffer_offset(offset).image_subresource(layer);
        let (regions, stage) =
            ([region.image_extent(self.extent)], vk::PipelineStageFlags::TRANSFER);
        let change = vk::ImageMemoryBarrier::default()
            .image(self.handle)
            .subresource_range(WHOLE)
            .new_layout(LAYOUT)
            .dst_access_mask(vk::AccessFlags::TRANSFER_WRITE)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED);
        // SAFETY: the caller's promise.
        unsafe {
            match direction {
                Direction::ToImage => {
                    device.cmd_pipeline_barrier(
                        list,
                        stage,
                        stage,
                        Default::default(),
                        &[],
                        &[],
                        &[change],
                    );
                    device.cmd_copy_buffer_to_image(list, buffer, self.handle, LAYOUT, &regions)
                }
                Direction::FromImage => {
                    device.cmd_copy_image_to_buffer(list, self.handle, LAYOUT, buffer, &regions)
                }
            }
        }
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        // SAFETY: nothing uses them, and a null handle is ignored.
        unsafe {
            self.heap.context.device.destroy_image_view(self.view, None);
            self.heap.context.device.destroy_image(self.handle, None);
        }
        self.heap.release(std::mem::take(&mut self.allocation));
    }
}
