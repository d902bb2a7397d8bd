//! A module, and its pipelines: one for each shape and set of bindings that it is launched with.

use super::{Context, adaptation, cache, durations::Guesses, failure, matrices::Matrices};
use crate::engine::Opaque;
use crate::gpu::{BindingKind, Module, Variant};
use crate::{Error, Result, lock};
use ash::{prelude::VkResult, vk};
use dcompute_abi::launch::{MATRIX_CONSTANTS, PUSH_CONSTANT_BYTES};
use dcompute_manifest::{self as manifest, Need};
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex};
use std::{ffi::CString, io::Cursor};

/// Its handles are null until they are made. No queued work may use it when it is dropped.
pub struct Pipeline {
    pub handle: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    pub set_layout: vk::DescriptorSetLayout,
    pub guesses: Guesses,
    context: &'static Context,
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        let device = &self.context.device;
        // SAFETY: nothing uses them, and a null handle is ignored.
        unsafe {
            device.destroy_pipeline(self.handle, None);
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_descriptor_set_layout(self.set_layout, None);
        }
    }
}

pub struct Shader {
    context: &'static Context,
    module: vk::ShaderModule,
    /// Of the module's words.
    hash: u64,
    entry: CString,
    is_ours: bool,
    /// The cooperative matrices that it uses, if any.
    matrices: Option<Matrices>,
    scratch: Option<u64>,
    pipelines: Mutex<FxHashMap<Variant, Arc<Pipeline>>>,
}

impl Shader {
    pub fn new(
        context: &'static Context,
        code: &[u8],
        entry: &str,
        description: Option<&manifest::Module>,
        scratch: Option<u64>,
    ) -> Result<Self> {
        let damaged = || Error::invalid(format!("the SPIR-V of `{entry}` is damaged"));
        let words = ash::util::read_spv(&mut Cursor::new(code)).map_err(|_| damaged())?;
        let words = adaptation::adapt(&words, &context.physical, description);
        let (entry, info) =
            (CString::new(entry).map_err(|_| damaged())?, vk::ShaderModuleCreateInfo::default());
        // SAFETY: the module is valid, and the caller has checked what it needs.
        let module = unsafe { context.device.create_shader_module(&info.code(&words), None) }
            .map_err(failure)?;
        let (hash, is_ours) = (cache::hash(&words), description.is_some());
        let matrices = context
            .physical
            .matrices
            .filter(|_| description.is_some_and(|it| it.needs.contains(&Need::MatricesF16)));
        Ok(Self {
            context,
            module,
            hash,
            entry,
            is_ours,
            matrices,
            scratch,
            pipelines: Mutex::default(),
        })
    }

    /// The specialisation constants of our modules, in their order.
    fn constants(&self, variant: &Variant) -> Vec<u32> {
        let (physical, scratch) = (&self.context.physical, self.scratch.unwrap_or(0));
        let ([width, height, depth], shared_bytes) = (variant.block, variant.shared_bytes as u32);
        let (masks_loads, [low, high]) =
            (physical.is_lavapipe.into(), [scratch as u32, (scratch >> 32) as u32]);
        // Vulkan promises neither a fused `Fma` nor an order of lanes. Only this driver is tested to have them.
        let is_nvidia = u32::from(physical.is_nvidia);
        let [fuses, has_warps, padding] = [is_nvidia, is_nvidia, 128 * is_nvidia];
        let first: [u32; MATRIX_CONSTANTS as usize] =
            [width, height, depth, shared_bytes, masks_loads, low, high, fuses, has_warps, padding];
        first.into_iter().chain(self.matrices.into_iter().flat_map(|it| it.sizes)).collect()
    }

    fn build(&self, variant: &Variant) -> VkResult<Pipeline> {
        let (context, stages) = (self.context, vk::ShaderStageFlags::COMPUTE);
        let binding = |&(number, kind)| {
            let kind = match kind {
                BindingKind::Texture => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
                BindingKind::Surface => vk::DescriptorType::STORAGE_IMAGE,
                BindingKind::Buffer => vk::DescriptorType::STORAGE_BUFFER,
            };
            let binding = vk::DescriptorSetLayoutBinding::default().binding(number);
            binding.descriptor_type(kind).descriptor_count(1).stage_flags(stages)
        };
        let bindings = Vec::from_iter(variant.bindings.iter().map(binding));
        let range =
            [vk::PushConstantRange::default().stage_flags(stages).size(PUSH_CONSTANT_BYTES as u32)];
        let constants = &*if self.is_ours { self.constants(variant) } else { Vec::new() };
        let entry = |id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 };
        let entries = Vec::from_iter((0..constants.len() as u32).map(entry));
        let specialization = vk::SpecializationInfo::default()
            .map_entries(&entries)
            .data(bytemuck::cast_slice(constants));
        let mut stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(stages)
            .module(self.module)
            .name(&self.entry)
            .specialization_info(&specialization);
        let mut lanes = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
        if let Some(Matrices { required_lanes, .. }) = self.matrices {
            stage.flags = vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS;
            if let Some(count) = required_lanes {
                lanes.required_subgroup_size = count;
                stage = stage.push_next(&mut lanes);
            }
        } else if self.is_ours && context.physical.can_vary_subgroups {
            // Then `SubgroupSize` is the number of lanes that the driver has chosen.
            stage.flags = vk::PipelineShaderStageCreateFlags::ALLOW_VARYING_SUBGROUP_SIZE;
        }
        let (handle, layout, set_layout, guesses) = Default::default();
        let mut pipeline = Pipeline { handle, layout, set_layout, guesses, context };
        let key = cache::hash((
            context.physical.cache_identity,
            self.hash,
            &self.entry,
            constants,
            variant,
        ));
        // SAFETY: every device has this many bytes of push constants, and the shape is checked.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            pipeline.set_layout = context.device.create_descriptor_set_layout(&info, None)?;
            let sets = [pipeline.set_layout];
            let info = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&sets)
                .push_constant_ranges(&range);
            pipeline.layout = context.device.create_pipeline_layout(&info, None)?;
            let info =
                vk::ComputePipelineCreateInfo::default().stage(stage).layout(pipeline.layout);
            pipeline.handle = compile(&context.device, info, cache::Entry::new(key))?;
        }
        Ok(pipeline)
    }
}

/// # Safety
/// `info` must be valid.
unsafe fn compile(
    device: &ash::Device,
    info: vk::ComputePipelineCreateInfo,
    on_disk: Option<cache::Entry>,
) -> VkResult<vk::Pipeline> {
    let stored = on_disk.as_ref().and_then(cache::Entry::read);
    let contents =
        vk::PipelineCacheCreateInfo::default().initial_data(stored.as_deref().unwrap_or_default());
    // SAFETY: the caller's promise, and the data is what this driver gave.
    unsafe {
        let cache = device.create_pipeline_cache(&contents, None)?;
        let made = device.create_compute_pipelines(cache, &[info], None);
        if let Some(entry) = on_disk.filter(|_| stored.is_none() && made.is_ok()) {
            // If it cannot be kept, the next run compiles it again.
            let _ = entry.write(&device.get_pipeline_cache_data(cache).unwrap_or_default());
        }
        device.destroy_pipeline_cache(cache, None);
        made.map(|pipelines| pipelines[0]).map_err(|(_, error)| error)
    }
}

impl Module for Shader {
    fn entry(self: Arc<Self>, variant: &Variant) -> Result<Arc<Opaque>> {
        let mut pipelines = lock(&self.pipelines);
        if !pipelines.contains_key(variant) {
            let explain =
                |why| format!("it cannot compile `{}`: {why}", self.entry.to_string_lossy());
            let pipeline =
                self.build(variant).map_err(|error| failure(error).explained(explain))?;
            pipelines.insert(variant.clone(), pipeline.into());
        }
        Ok(pipelines[variant].clone())
    }

    fn scratch(&self) -> Option<u64> {
        self.scratch
    }
}

impl Drop for Shader {
    fn drop(&mut self) {
        // SAFETY: a pipeline does not need its module.
        unsafe { self.context.device.destroy_shader_module(self.module, None) }
    }
}
