//! A module, and its pipelines: one for each shape and set of bindings that it is launched with.

use super::{Context, failure, subnormals};
use crate::{Error, Result};
use ash::vk;
use dcompute_abi::launch::{PADDING_CONSTANT, PUSH_CONSTANT_BYTES};
use rustc_hash::FxHashMap;
use std::{ffi::CString, io::Cursor};

#[derive(PartialEq, Eq, Hash)]
pub struct Variant {
    /// The specialisation constants in their order, unless the module is foreign.
    pub constants: Option<[u32; PADDING_CONSTANT as usize + 1]>,
    pub bindings: Vec<(u32, vk::DescriptorType)>,
}

#[derive(Clone, Copy, Default)]
pub struct Pipeline {
    pub handle: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    pub set_layout: vk::DescriptorSetLayout,
}

impl Pipeline {
    /// # Safety
    /// No queued work may use it.
    unsafe fn destroy(self, device: &ash::Device) {
        // SAFETY: the caller's promise; a null handle is ignored.
        unsafe {
            device.destroy_pipeline(self.handle, None);
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_descriptor_set_layout(self.set_layout, None);
        }
    }
}

/// No queued work may use it when it is dropped.
pub struct Shader {
    context: &'static Context,
    module: vk::ShaderModule,
    entry: CString,
    pipelines: FxHashMap<Variant, Pipeline>,
}

impl Shader {
    pub fn new(context: &'static Context, code: &[u8], entry: &str) -> Result<Self> {
        let damaged = || Error::invalid(format!("the SPIR-V of `{entry}` is damaged"));
        let mut words = ash::util::read_spv(&mut Cursor::new(code)).map_err(|_| damaged())?;
        subnormals::request(&mut words, context.physical.properties.subnormals);
        let (entry, info) =
            (CString::new(entry).map_err(|_| damaged())?, vk::ShaderModuleCreateInfo::default());
        // SAFETY: the module is valid, and the caller has checked what it needs.
        let module = unsafe { context.device.create_shader_module(&info.code(&words), None) }
            .map_err(failure)?;
        Ok(Self { context, module, entry, pipelines: FxHashMap::default() })
    }

    pub fn pipeline(&mut self, variant: Variant) -> Result<Pipeline> {
        if let Some(&known) = self.pipelines.get(&variant) {
            return Ok(known);
        }
        let mut pipeline = Pipeline::default();
        if let Err(error) = self.build(&variant, &mut pipeline) {
            // SAFETY: it was never used.
            unsafe { pipeline.destroy(&self.context.device) };
            return Err(error);
        }
        self.pipelines.insert(variant, pipeline);
        Ok(pipeline)
    }

    fn build(&self, variant: &Variant, pipeline: &mut Pipeline) -> Result<()> {
        let (device, stages) = (&self.context.device, vk::ShaderStageFlags::COMPUTE);
        let binding = |&(number, kind)| {
            let binding = vk::DescriptorSetLayoutBinding::default().binding(number);
            binding.descriptor_type(kind).descriptor_count(1).stage_flags(stages)
        };
        let bindings = Vec::from_iter(variant.bindings.iter().map(binding));
        let range =
            [vk::PushConstantRange::default().stage_flags(stages).size(PUSH_CONSTANT_BYTES as u32)];
        let constants = variant.constants.as_slice().as_flattened();
        let entry = |id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 };
        let entries = Vec::from_iter((0..constants.len() as u32).map(entry));
        let specialization = vk::SpecializationInfo::default()
            .map_entries(&entries)
            .data(bytemuck::cast_slice(constants));
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(stages)
            .module(self.module)
            .name(&self.entry)
            .specialization_info(&specialization);
        // SAFETY: every device has this many bytes of push constants, and the shape is checked.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            pipeline.set_layout =
                device.create_descriptor_set_layout(&info, None).map_err(failure)?;
            let sets = [pipeline.set_layout];
            let info = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&sets)
                .push_constant_ranges(&range);
            pipeline.layout = device.create_pipeline_layout(&info, None).map_err(failure)?;
            let info =
                vk::ComputePipelineCreateInfo::default().stage(stage).layout(pipeline.layout);
            let made = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            let entry = self.entry.to_string_lossy();
            let refusal = |(_, error)| failure(format!("it cannot compile `{entry}`: {error}"));
            pipeline.handle = made.map_err(refusal)?[0];
        }
        Ok(())
    }
}

impl Drop for Shader {
    fn drop(&mut self) {
        // SAFETY: the device is idle or lost.
        unsafe {
            self.pipelines.values().for_each(|pipeline| pipeline.destroy(&self.context.device));
            self.context.device.destroy_shader_module(self.module, None);
        }
    }
}
