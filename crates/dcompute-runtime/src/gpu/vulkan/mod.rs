//! Vulkan 1.2.

mod commands;
mod context;
mod events;
mod heap;
mod images;
mod physical;
mod pipelines;
mod subnormals;
#[cfg(test)]
mod tests;
mod transfers;

use super::{Abilities, Binding, Discover, Dispatch, Driver};
use crate::engine::{Bytes, bytes_of};
use crate::{Backend, Error, Properties, Result, interop::VulkanHandles};
use ash::vk::{self, Handle};
use commands::Commands;
use context::Context;
use dcompute_abi::launch::{MAX_PARAMETER_BYTES, PUSH_CONSTANT_BYTES, SCRATCH_BYTES};
use gpu_allocator::MemoryLocation;
use heap::Heap;
use pipelines::{Pipeline, Shader, Variant};
use std::{collections::HashMap, mem::MaybeUninit, slice, sync::Mutex};

// The fields drop in this order, and `commands` waits for the device.
pub struct Vulkan {
    commands: Commands,
    memory: Heap,
    context: &'static Context,
    shaders: Vec<Shader>,
    images: HashMap<u64, images::Image>,
    /// How many batches must finish for each event to be reached.
    events: HashMap<u64, u64>,
    /// Those of dropped events. A new one costs as much as dozens of launches.
    spare_events: Vec<vk::QueryPool>,
    staging: u64,
    /// Holds a parameter block that is too long to push.
    long_parameters: u64,
    /// Allocated when a kernel first needs it. Dispatches run in turn, so all share it.
    scratch: Option<u64>,
}

fn failure(error: impl std::fmt::Display) -> Error {
    Error::Driver { backend: Backend::Vulkan, reason: error.to_string() }
}

impl Discover for Vulkan {
    fn list() -> Result<Vec<Properties>, String> {
        Ok(physical::Physical::all()?.into_iter().map(|physical| physical.properties).collect())
    }

    fn objections() -> Vec<String> {
        physical::Physical::survey().map(|(_, objections)| objections).unwrap_or_default()
    }

    fn open(index: usize) -> Result<Self, String> {
        Self::with_context(Context::open(index)?).map_err(|error| error.to_string())
    }
}

impl Vulkan {
    fn with_context(context: &'static Context) -> Result<Self> {
        let (commands, mut memory) = (Commands::new(context)?, Heap::new(context)?);
        Ok(Self {
            staging: memory.allocate(transfers::STAGING_BYTES, MemoryLocation::GpuToCpu)?,
            long_parameters: memory.allocate(MAX_PARAMETER_BYTES, MemoryLocation::GpuOnly)?,
            scratch: None,
            commands,
            memory,
            context,
            shaders: Vec::new(),
            images: HashMap::new(),
            events: HashMap::new(),
            spare_events: Vec::new(),
        })
    }

    fn scratch(&mut self) -> Result<u64> {
        let allocate = || self.memory.allocate(SCRATCH_BYTES, MemoryLocation::GpuOnly);
        Ok(*self.scratch.insert(self.scratch.map_or_else(allocate, Ok)?))
    }

    /// The push constants for a parameter block.
    fn push_constants(
        &mut self,
        parameters: &Bytes,
    ) -> Result<[MaybeUninit<u8>; PUSH_CONSTANT_BYTES]> {
        let mut pushed = [MaybeUninit::new(0); PUSH_CONSTANT_BYTES];
        if parameters.len() <= PUSH_CONSTANT_BYTES {
            pushed[..parameters.len()].copy_from_slice(parameters);
            return Ok(pushed);
        }
        pushed[..8].copy_from_slice(bytes_of(&[self.long_parameters]));
        let ((buffer, _), size) =
            (self.memory.locate(self.long_parameters), parameters.len() as u64);
        // SAFETY: the compiler keeps a block within the buffer. ash's wrapper takes no padding bytes.
        self.commands.record(|device, list| unsafe {
            (device.fp_v1_0().cmd_update_buffer)(list, buffer, 0, size, parameters.as_ptr().cast())
        })?;
        Ok(pushed)
    }

    /// The kind of a descriptor, and what it holds if it is for an image or for a buffer.
    fn describe(
        &self,
        binding: Binding,
    ) -> (vk::DescriptorType, vk::DescriptorImageInfo, vk::DescriptorBufferInfo) {
        match binding {
            Binding::Image(image) => {
                let (kind, info) = self.images[&image].descriptor();
                (kind, info, Default::default())
            }
            Binding::Buffer { address, size } => {
                let (buffer, offset) = self.memory.locate(address);
                let info = vk::DescriptorBufferInfo { buffer, offset, range: size as u64 };
                (vk::DescriptorType::STORAGE_BUFFER, Default::default(), info)
            }
        }
    }

    /// A set of `bindings`, in a pool of its own.
    fn descriptors(
        &self,
        pipeline: Pipeline,
        bindings: &[(u32, Binding)],
    ) -> Result<(vk::DescriptorPool, vk::DescriptorSet)> {
        let (device, layouts) = (&self.context.device, [pipeline.set_layout]);
        let size =
            |&(_, it): &_| vk::DescriptorPoolSize { ty: self.describe(it).0, descriptor_count: 1 };
        let sizes = Vec::from_iter(bindings.iter().map(size));
        // SAFETY: the pool has room for the set, whose layout has these bindings.
        unsafe {
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = device.create_descriptor_pool(&info, None).map_err(failure)?;
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(pool)
                .set_layouts(&layouts);
            let set = device.allocate_descriptor_sets(&info).map_err(failure)?[0];
            for &(number, binding) in bindings {
                let (kind, image, buffer) = self.describe(binding);
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(set)
                    .dst_binding(number)
                    .descriptor_type(kind);
                let write = match binding {
                    Binding::Image(_) => write.image_info(slice::from_ref(&image)),
                    Binding::Buffer { .. } => write.buffer_info(slice::from_ref(&buffer)),
                };
                device.update_descriptor_sets(&[write], &[]);
            }
            Ok((pool, set))
        }
    }
}

impl Driver for Vulkan {
    fn abilities(&self) -> &Abilities {
        &self.context.physical.abilities
    }

    fn load(&mut self, code: &[u8], entry: &str) -> Result<usize> {
        self.shaders.push(Shader::new(self.context, code, entry)?);
        Ok(self.shaders.len() - 1)
    }

    fn vulkan_handles(&self) -> Option<(VulkanHandles, &'static Mutex<u64>)> {
        Some((self.context.handles(), &self.context.queue))
    }

    fn vulkan_buffer(&self, address: u64) -> Option<(u64, u64)> {
        let (buffer, offset) = self.memory.locate(address);
        Some((buffer.as_raw(), offset))
    }

    fn constant_bank(&mut self, _: usize, _: &str) -> Result<Option<u64>> {
        Ok(None)
    }

    fn image_argument(&self, _: u64, index: usize) -> u64 {
        index as u64
    }

    unsafe fn dispatch(&mut self, handle: usize, dispatch: Dispatch) -> Result<()> {
        let Dispatch { grid: [x, y, z], shape, is_ours, parameters, bindings, .. } = dispatch;
        let [width, height, depth] = shape.block;
        let masks_loads = self.context.physical.is_lavapipe.into();
        // Vulkan promises neither a fused `Fma` nor an order of lanes. Only this driver is tested to have them.
        let is_nvidia = u32::from(self.context.physical.is_nvidia);
        let scratch = if dispatch.uses_scratch { self.scratch()? } else { 0 };
        let variant = Variant {
            constants: is_ours.then_some([
                width,
                height,
                depth,
                shape.shared_bytes as u32,
                masks_loads,
                scratch as u32,
                (scratch >> 32) as u32,
                is_nvidia,
                is_nvidia,
                128 * is_nvidia,
            ]),
            bindings: bindings.iter().map(|&(number, it)| (number, self.describe(it).0)).collect(),
        };
        let (pipeline, pushed) =
            (self.shaders[handle].pipeline(variant)?, self.push_constants(parameters)?);
        let descriptors =
            (!bindings.is_empty()).then(|| self.descriptors(pipeline, bindings)).transpose()?;
        let (point, stages) = (vk::PipelineBindPoint::COMPUTE, vk::ShaderStageFlags::COMPUTE);
        // SAFETY: the caller's promise.
        self.commands.record_with(pipeline.handle, |device, list| unsafe {
            if let Some((_, set)) = descriptors {
                device.cmd_bind_descriptor_sets(list, point, pipeline.layout, 0, &[set], &[]);
            }
            let (size, bytes) = (pushed.len() as u32, pushed.as_ptr().cast());
            (device.fp_v1_0().cmd_push_constants)(list, pipeline.layout, stages, 0, size, bytes);
            device.cmd_dispatch(list, x, y, z);
        })?;
        if let Some((pool, _)) = descriptors {
            // SAFETY: by then no command uses it.
            self.commands
                .defer(move |device| unsafe { device.destroy_descriptor_pool(pool, None) });
        }
        self.commands.submit_if_due()
    }
}
