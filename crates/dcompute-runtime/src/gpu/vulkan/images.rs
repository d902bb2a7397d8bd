//! Images, each with a view and perhaps a sampler. They stay in the general layout.

use super::{Vulkan, failure};
use crate::engine::{Direction, ImageSpec, Images, StreamId};
use crate::{Edge, Error, Result, Sampler};
use ash::vk::{self, Format, Handle, ImageUsageFlags as Usage, SamplerAddressMode as Mode};
use dcompute_abi::image::Channel;
use gpu_allocator::{MemoryLocation, vulkan::Allocation};

const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;
const WHOLE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

/// Its handles are null, and its allocation empty, until they are made.
#[derive(Default)]
pub struct Image {
    allocation: Allocation,
    view: vk::ImageView,
    sampler: vk::Sampler,
    extent: vk::Extent3D,
}

impl Image {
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
}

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

fn sampler_info(sampler: Sampler, channel: Channel) -> vk::SamplerCreateInfo<'static> {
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
    let info =
        vk::SamplerCreateInfo::default().mag_filter(filter).min_filter(filter).border_color(border);
    info.address_mode_u(mode).address_mode_v(mode).address_mode_w(mode)
}

impl Vulkan {
    fn check_support(&self, spec: &ImageSpec) -> Result<()> {
        use vk::FormatFeatureFlags as Feature;
        let (physical, format) = (&self.context.physical, format(spec));
        let (feature, verb) = match spec.sampler {
            None => (Feature::STORAGE_IMAGE, "write"),
            Some(Sampler { is_linear: true, .. }) => {
                (Feature::SAMPLED_IMAGE_FILTER_LINEAR, "filter")
            }
            Some(_) => (Feature::SAMPLED_IMAGE, "sample"),
        };
        // SAFETY: the physical device is valid.
        let known = unsafe {
            physical.instance.get_physical_device_format_properties(physical.handle, format)
        };
        if !known.optimal_tiling_features.contains(feature) {
            Err(Error::invalid(format!(
                "{} cannot {verb} texels of the format {format:?}",
                physical.properties.name
            )))
        } else if spec.bytes() as u64 > physical.max_allocation {
            Err(Error::OutOfMemory { bytes: spec.bytes() as u128 })
        } else {
            Ok(())
        }
    }

    /// Gives `image` its memory, view, sampler and layout.
    fn complete(&mut self, image: vk::Image, spec: &ImageSpec) -> Result<()> {
        let (device, own) =
            (&self.context.device, self.images.get_mut(&image.as_raw()).expect("just made"));
        let shape = vk::ImageViewType::from_raw(i32::from(spec.ty.dimensions) - 1);
        let view =
            vk::ImageViewCreateInfo::default().image(image).view_type(shape).format(format(spec));
        let change = vk::ImageMemoryBarrier::default()
            .image(image)
            .subresource_range(WHOLE)
            .new_layout(LAYOUT)
            .dst_access_mask(vk::AccessFlags::TRANSFER_WRITE)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED);
        // SAFETY: the image is new, and its memory meets its requirements.
        unsafe {
            let requirements = device.get_image_memory_requirements(image);
            own.allocation = self.memory.reserve(requirements, MemoryLocation::GpuOnly, false)?;
            device
                .bind_image_memory(image, own.allocation.memory(), own.allocation.offset())
                .map_err(failure)?;
            own.view =
                device.create_image_view(&view.subresource_range(WHOLE), None).map_err(failure)?;
            if let Some(sampler) = spec.sampler {
                own.sampler = device
                    .create_sampler(&sampler_info(sampler, spec.ty.channel), None)
                    .map_err(failure)?;
            }
            let (after, before) =
                (vk::PipelineStageFlags::TOP_OF_PIPE, vk::PipelineStageFlags::TRANSFER);
            self.commands.record(|device, list| {
                device.cmd_pipeline_barrier(
                    list,
                    after,
                    before,
                    Default::default(),
                    &[],
                    &[],
                    &[change],
                )
            })
        }
    }
}

impl Images for Vulkan {
    fn create_image(&mut self, spec: &ImageSpec) -> Result<u64> {
        self.check_support(spec)?;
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
        // SAFETY: the format and the size are checked.
        let image = unsafe { self.context.device.create_image(&info, None) }.map_err(failure)?;
        self.images.insert(image.as_raw(), Image { extent: info.extent, ..Image::default() });
        self.complete(image, spec).inspect_err(|_| self.destroy_image(image.as_raw()))?;
        Ok(image.as_raw())
    }

    fn destroy_image(&mut self, image: u64) {
        let (device, own) =
            (&self.context.device, self.images.remove(&image).expect("each is destroyed once"));
        // SAFETY: nothing uses them, and a null handle is ignored.
        unsafe {
            device.destroy_sampler(own.sampler, None);
            device.destroy_image_view(own.view, None);
            device.destroy_image(vk::Image::from_raw(image), None);
        }
        self.memory.release(own.allocation);
    }

    unsafe fn copy_image(
        &mut self,
        _: StreamId,
        image: u64,
        address: u64,
        direction: Direction,
    ) -> Result<()> {
        let (buffer, offset) = self.memory.locate(address);
        let layer =
            vk::ImageSubresourceLayers::default().aspect_mask(WHOLE.aspect_mask).layer_count(1);
        let region = vk::BufferImageCopy::default().buffer_offset(offset).image_subresource(layer);
        let (regions, image) =
            ([region.image_extent(self.images[&image].extent)], vk::Image::from_raw(image));
        // SAFETY: the caller's promise.
        self.commands.record(|device, list| unsafe {
            match direction {
                Direction::ToImage => {
                    device.cmd_copy_buffer_to_image(list, buffer, image, LAYOUT, &regions)
                }
                Direction::FromImage => {
                    device.cmd_copy_image_to_buffer(list, image, LAYOUT, buffer, &regions)
                }
            }
        })?;
        self.commands.submit_if_due()
    }
}
