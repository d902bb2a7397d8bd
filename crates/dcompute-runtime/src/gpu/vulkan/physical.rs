//! Lists the physical devices, and finds what each can do.

use super::matrices::Matrices;
use crate::{Backend, Properties, gpu::Abilities};
use ash::vk::{self, PhysicalDeviceType as Kind, SubgroupFeatureFlags as Subgroup};
use dcompute_abi::image::MAX_AXIS;
use dcompute_manifest::{Need, target::Target};
use std::{ffi::CStr, sync::OnceLock};

/// Older versions of lavapipe silently end a loop after 65,535 iterations.
const OLDEST_LAVAPIPE: u32 = 26;

const INTEL: u32 = 0x8086;

/// A physical device that has all that our modules need.
pub struct Physical {
    pub instance: &'static ash::Instance,
    pub handle: vk::PhysicalDevice,
    pub properties: Properties,
    pub abilities: Abilities,
    pub queue_family: u32,
    pub queue_count: u32,
    /// What a pipeline cache is valid for.
    pub cache_identity: ([u8; vk::UUID_SIZE], [u32; 3]),
    pub max_allocation: u64,
    /// The nanoseconds of a timestamp's tick, and how many of its bits count.
    pub timestamps: (f32, u32),
    /// Whether atomics may have the scope that GLSL gives them, in a foreign module.
    pub has_device_scope: bool,
    /// Whether it has `VK_EXT_subgroup_size_control`.
    pub can_vary_subgroups: bool,
    /// Whether it has `VK_KHR_shader_maximal_reconvergence`.
    pub can_reconverge: bool,
    /// Whether it has Vulkan 1.3, and so `vkCmdPipelineBarrier2`.
    pub has_barrier2: bool,
    pub matrices: Option<Matrices>,
    pub is_lavapipe: bool,
    pub is_moltenvk: bool,
    pub is_nvidia: bool,
    /// Whether the driver is a layer over another API, as MoltenVK is over Metal.
    pub is_portability_subset: bool,
    kind: Kind,
}

pub fn has_extension(offered: &[vk::ExtensionProperties], name: &CStr) -> bool {
    offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

/// One instance serves the process: some drivers cannot be unloaded and loaded again.
fn instance() -> Result<&'static (ash::Entry, ash::Instance), String> {
    static INSTANCE: OnceLock<Result<(ash::Entry, ash::Instance), String>> = OnceLock::new();
    // SAFETY: the loader is the system's, and stays loaded.
    let create = || unsafe {
        let entry =
            ash::Entry::load().map_err(|error| format!("{error}; install the Vulkan loader"))?;
        let application =
            vk::ApplicationInfo::default().api_version(vk::make_api_version(0, 1, 4, 0));
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        // A loader that knows this extension hides MoltenVK unless we ask; an older loader refuses it.
        let portability = [vk::KHR_PORTABILITY_ENUMERATION_NAME.as_ptr()];
        let offered = entry.enumerate_instance_extension_properties(None).unwrap_or_default();
        if has_extension(&offered, vk::KHR_PORTABILITY_ENUMERATION_NAME) {
            info = info
                .enabled_extension_names(&portability)
                .flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        let instance = entry.create_instance(&info, None);
        Ok((entry, instance.map_err(|error| format!("{error}; install a Vulkan driver"))?))
    };
    INSTANCE.get_or_init(create).as_ref().map_err(String::clone)
}

impl Physical {
    /// The usable devices, the preferred first, and what is wrong with each other device.
    pub fn survey() -> Result<(Vec<Self>, Vec<String>), String> {
        let ((_, instance), mut usable, mut objections) = (instance()?, Vec::new(), Vec::new());
        // SAFETY: the instance is valid.
        let handles = unsafe { instance.enumerate_physical_devices() }.unwrap_or_default();
        for (index, handle) in handles.into_iter().enumerate() {
            // SAFETY: the instance gave the handle.
            let basic = unsafe { instance.get_physical_device_properties(handle) };
            let name = basic.device_name_as_c_str().unwrap_or_default().to_string_lossy();
            match Self::examine(instance, handle, &basic, index, &name) {
                Ok(physical) => usable.push(physical),
                Err(objection) => objections.push(format!("{name} {objection}")),
            }
        }
        let preference =
            [Kind::DISCRETE_GPU, Kind::INTEGRATED_GPU, Kind::VIRTUAL_GPU, Kind::OTHER, Kind::CPU];
        usable.sort_by_key(|physical| preference.iter().position(|&kind| kind == physical.kind));
        Ok((usable, objections))
    }

    /// At least one device, the preferred ones first, or why there is none.
    pub fn all() -> Result<Vec<Self>, String> {
        let (usable, mut objections) = Self::survey()?;
        if !usable.is_empty() {
            return Ok(usable);
        }
        if objections.is_empty() {
            objections.push("no device was found".into());
        }
        Err(format!("{}; install a current Vulkan driver", objections.join(", and ")))
    }

    fn examine(
        instance: &'static ash::Instance,
        physical: vk::PhysicalDevice,
        basic: &vk::PhysicalDeviceProperties,
        index: usize,
        name: &str,
    ) -> Result<Self, String> {
        if basic.api_version < vk::API_VERSION_1_2 {
            return Err("lacks Vulkan 1.2".into());
        }
        let mut limits_11 = vk::PhysicalDeviceVulkan11Properties::default();
        let mut limits_12 = vk::PhysicalDeviceVulkan12Properties::default();
        let mut has_11 = vk::PhysicalDeviceVulkan11Features::default();
        let mut has_12 = vk::PhysicalDeviceVulkan12Features::default();
        let mut varies = vk::PhysicalDeviceSubgroupSizeControlFeatures::default();
        let mut reconverges = vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR::default();
        let mut of_nvidia = vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV::default();
        let mut of_amd = vk::PhysicalDeviceShaderCoreProperties2AMD::default();
        // SAFETY: the physical device is valid.
        let extensions = unsafe { instance.enumerate_device_extension_properties(physical) }
            .map_err(|error| format!("does not list its extensions: {error}"))?;
        // SAFETY: the device knows these structures, by its version or its extensions.
        let (has, families) = unsafe {
            let mut limits = vk::PhysicalDeviceProperties2::default()
                .push_next(&mut limits_11)
                .push_next(&mut limits_12);
            if has_extension(&extensions, vk::NV_SHADER_SM_BUILTINS_NAME) {
                limits = limits.push_next(&mut of_nvidia);
            }
            if has_extension(&extensions, vk::AMD_SHADER_CORE_PROPERTIES2_NAME) {
                limits = limits.push_next(&mut of_amd);
            }
            instance.get_physical_device_properties2(physical, &mut limits);
            let mut has = vk::PhysicalDeviceFeatures2::default()
                .push_next(&mut has_11)
                .push_next(&mut has_12);
            if has_extension(&extensions, vk::EXT_SUBGROUP_SIZE_CONTROL_NAME) {
                has = has.push_next(&mut varies);
            }
            if has_extension(&extensions, vk::KHR_SHADER_MAXIMAL_RECONVERGENCE_NAME) {
                has = has.push_next(&mut reconverges);
            }
            instance.get_physical_device_features2(physical, &mut has);
            (has.features, instance.get_physical_device_queue_family_properties(physical))
        };
        let is_lavapipe = limits_12.driver_id == vk::DriverId::MESA_LLVMPIPE;
        if is_lavapipe && vk::api_version_major(basic.driver_version) < OLDEST_LAVAPIPE {
            return Err(format!(
                "is older than Mesa {OLDEST_LAVAPIPE}, and would cut long loops short"
            ));
        }
        let required = [
            (has.shader_int64, "64-bit integers"),
            (has_12.buffer_device_address, "buffer device addresses"),
            (has_12.vulkan_memory_model, "the Vulkan memory model"),
        ];
        if let Some((_, feature)) = required.iter().find(|(present, _)| *present == vk::FALSE) {
            return Err(format!("lacks {feature}"));
        }
        // Unless a pipeline lets the size vary, Intel's drivers report 32 lanes where they run fewer.
        let can_vary_subgroups = varies.subgroup_size_control == vk::TRUE;
        let has_subgroups = (can_vary_subgroups || basic.vendor_id != INTEL)
            && limits_11
                .subgroup_supported_operations
                .contains(Subgroup::BALLOT | Subgroup::SHUFFLE);
        let matrices = Matrices::find(&self::instance()?.0, instance, physical, &extensions);
        let matrix_hardware = matrices.map(|it| it.hardware).unwrap_or_default();
        let optional = [
            (matrix_hardware.f16.into(), Need::MatricesF16),
            (matrix_hardware.bf16.into(), Need::MatricesBf16),
            (matrix_hardware.i8.into(), Need::MatricesI8),
            (has_subgroups.into(), Need::Subgroups),
            (has.shader_storage_image_extended_formats, Need::ByteSurfaces),
            (has.shader_float64, Need::Float64),
            (has_12.storage_buffer8_bit_access, Need::Storage8),
            (has_11.storage_buffer16_bit_access, Need::Storage16),
            (has_12.shader_buffer_int64_atomics, Need::Atomics64),
            (has_12.shader_shared_int64_atomics, Need::SharedAtomics64),
            (
                limits_12.shader_signed_zero_inf_nan_preserve_float32
                    & limits_12.shader_rounding_mode_rte_float32,
                Need::ExactFloat32,
            ),
            (
                limits_12.shader_signed_zero_inf_nan_preserve_float64
                    & limits_12.shader_rounding_mode_rte_float64,
                Need::ExactFloat64,
            ),
        ];
        let lacking = optional.into_iter().filter(|(present, _)| *present == vk::FALSE);
        let abilities = Abilities {
            target: Target::Vulkan { minor: vk::api_version_minor(basic.api_version).min(4) },
            lacks: lacking.map(|(_, need)| need).collect(),
            max_grid: basic.limits.max_compute_work_group_count,
        };
        // SAFETY: the physical device is valid.
        let (memory, limits) =
            (unsafe { instance.get_physical_device_memory_properties(physical) }, &basic.limits);
        let heaps = memory.memory_heaps_as_slice().iter();
        let own_heaps = heaps.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        let sides = [
            limits.max_image_dimension1_d,
            limits.max_image_dimension2_d,
            limits.max_image_dimension3_d,
        ];
        let properties = Properties {
            backend: Backend::Vulkan,
            index,
            name: name.into(),
            is_software: basic.device_type == Kind::CPU,
            memory_bytes: own_heaps.map(|heap| heap.size).max(),
            // The compiler takes no block to be larger.
            max_threads: limits.max_compute_work_group_invocations.min(1024),
            max_block: limits.max_compute_work_group_size,
            max_shared_bytes: limits.max_compute_shared_memory_size as usize,
            max_image_side: sides.map(|side| MAX_AXIS.min(side as usize)),
            subgroup_size: limits_11.subgroup_size,
            subnormals: super::adaptation::subnormals_of(&limits_12),
            multiprocessors: Some(of_nvidia.shader_sm_count + of_amd.active_compute_unit_count)
                .filter(|&count| count > 0),
            matrix_hardware,
        };
        // A queue that also draws shares its watchdog with the desktop, which makes it the stricter one.
        let flags = |index: &usize| families[*index].queue_flags;
        let computing =
            (0..families.len()).filter(|it| flags(it).contains(vk::QueueFlags::COMPUTE));
        let drawbacks = |it: &usize| {
            (families[*it].timestamp_valid_bits == 0, flags(it).contains(vk::QueueFlags::GRAPHICS))
        };
        let family = computing.min_by_key(drawbacks).ok_or("has no compute queue")?;
        Ok(Self {
            instance,
            has_barrier2: basic.api_version >= vk::API_VERSION_1_3,
            can_vary_subgroups,
            can_reconverge: reconverges.shader_maximal_reconvergence == vk::TRUE,
            is_moltenvk: limits_12.driver_id == vk::DriverId::MOLTENVK,
            queue_count: families[family].queue_count,
            cache_identity: (
                basic.pipeline_cache_uuid,
                [basic.vendor_id, basic.device_id, basic.driver_version],
            ),
            matrices,
            is_lavapipe,
            is_nvidia: limits_12.driver_id == vk::DriverId::NVIDIA_PROPRIETARY,
            is_portability_subset: has_extension(&extensions, vk::KHR_PORTABILITY_SUBSET_NAME),
            has_device_scope: has_12.vulkan_memory_model_device_scope == vk::TRUE,
            handle: physical,
            properties,
            abilities,
            queue_family: family as u32,
            max_allocation: limits_11.max_memory_allocation_size,
            timestamps: (limits.timestamp_period, families[family].timestamp_valid_bits),
            kind: basic.device_type,
        })
    }
}
