//! Finds the best physical device, and opens it with every feature that a module may use.

use crate::gpu::Properties;
use ash::prelude::VkResult;
use ash::vk::{self, PhysicalDeviceType as Kind};
use dcompute_abi::{manifest::Need, target::Target};
use std::sync::{Mutex, OnceLock};

/// Older versions of lavapipe silently end a loop after 65,535 iterations.
const OLDEST_LAVAPIPE: u32 = 26;

pub struct Context {
    pub instance: &'static ash::Instance,
    pub physical: vk::PhysicalDevice,
    pub device: ash::Device,
    pub queue_family: u32,
    queue: Mutex<vk::Queue>,
    pub max_allocation: u64,
    pub properties: Properties,
}

/// One instance serves the process: some drivers cannot be unloaded and loaded again.
fn instance() -> Result<&'static ash::Instance, String> {
    static INSTANCE: OnceLock<Result<(ash::Entry, ash::Instance), String>> = OnceLock::new();
    // SAFETY: the loader is the system's, and stays loaded.
    let create = || unsafe {
        let entry =
            ash::Entry::load().map_err(|error| format!("{error}; install the Vulkan loader"))?;
        let application =
            vk::ApplicationInfo::default().api_version(vk::make_api_version(0, 1, 4, 0));
        let instance = entry.create_instance(
            &vk::InstanceCreateInfo::default().application_info(&application),
            None,
        );
        Ok((entry, instance.map_err(|error| format!("{error}; install a Vulkan driver"))?))
    };
    INSTANCE.get_or_init(create).as_ref().map(|(_, instance)| instance).map_err(String::clone)
}

impl Context {
    /// Each physical device is opened once, until it is lost, and never closed: NVIDIA's driver can
    /// hang when threads open and close devices at once.
    pub fn open(accepts_software: bool) -> Result<&'static Self, String> {
        static OPEN: Mutex<Vec<&Context>> = Mutex::new(Vec::new());
        let (instance, mut open) = (instance()?, OPEN.lock().expect("no holder panics"));
        // SAFETY: it submits nothing.
        open.retain(|context| unsafe { context.submit(&[], vk::Fence::null()) }.is_ok());
        // SAFETY: the instance and its physical devices are valid.
        let describe = |each| (each, unsafe { instance.get_physical_device_properties(each) });
        // SAFETY: as above.
        let mut candidates: Vec<_> = unsafe { instance.enumerate_physical_devices() }
            .unwrap_or_default()
            .into_iter()
            .map(describe)
            .collect();
        candidates
            .retain(|(_, properties)| accepts_software || properties.device_type != Kind::CPU);
        let preference =
            [Kind::DISCRETE_GPU, Kind::INTEGRATED_GPU, Kind::VIRTUAL_GPU, Kind::OTHER, Kind::CPU];
        candidates.sort_by_key(|(_, properties)| {
            preference.iter().position(|&kind| kind == properties.device_type)
        });
        let mut objections = Vec::new();
        for (physical, properties) in candidates {
            if let Some(context) = open.iter().find(|context| context.physical == physical) {
                return Ok(context);
            }
            let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy();
            match Self::open_physical(instance, physical, &properties, &name) {
                Ok(context) => return Ok(open.push_mut(Box::leak(Box::new(context)))),
                Err(objection) => objections.push(format!("{name} {objection}")),
            }
        }
        if objections.is_empty() {
            objections.push("no device was found".into());
        }
        Err(format!("{}; install a current Vulkan driver", objections.join(", and ")))
    }

    /// # Safety
    /// As for `vkQueueSubmit`, except that other threads may use the queue.
    pub unsafe fn submit(&self, work: &[vk::SubmitInfo], fence: vk::Fence) -> VkResult<()> {
        let queue = self.queue.lock().expect("no holder panics");
        // SAFETY: the lock is held, and the caller promises the rest.
        unsafe { self.device.queue_submit(*queue, work, fence) }
    }

    fn open_physical(
        instance: &'static ash::Instance,
        physical: vk::PhysicalDevice,
        basic: &vk::PhysicalDeviceProperties,
        name: &str,
    ) -> Result<Self, String> {
        if basic.api_version < vk::API_VERSION_1_2 {
            return Err("lacks Vulkan 1.2".into());
        }
        let mut limits_11 = vk::PhysicalDeviceVulkan11Properties::default();
        let mut limits_12 = vk::PhysicalDeviceVulkan12Properties::default();
        let mut has_11 = vk::PhysicalDeviceVulkan11Features::default();
        let mut has_12 = vk::PhysicalDeviceVulkan12Features::default();
        // SAFETY: the device has Vulkan 1.2, so it knows these structures.
        let (has, families) = unsafe {
            let mut limits = vk::PhysicalDeviceProperties2::default()
                .push_next(&mut limits_11)
                .push_next(&mut limits_12);
            instance.get_physical_device_properties2(physical, &mut limits);
            let mut has = vk::PhysicalDeviceFeatures2::default()
                .push_next(&mut has_11)
                .push_next(&mut has_12);
            instance.get_physical_device_features2(physical, &mut has);
            (has.features, instance.get_physical_device_queue_family_properties(physical))
        };
        if limits_12.driver_id == vk::DriverId::MESA_LLVMPIPE
            && vk::api_version_major(basic.driver_version) < OLDEST_LAVAPIPE
        {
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
        let optional = [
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
        let properties = Properties {
            name: name.into(),
            target: Target::Vulkan { minor: vk::api_version_minor(basic.api_version).min(4) },
            lacks: optional
                .into_iter()
                .filter(|(present, _)| *present == vk::FALSE)
                .map(|(_, need)| need)
                .collect(),
            max_block: basic.limits.max_compute_work_group_size,
            max_threads: basic.limits.max_compute_work_group_invocations,
            max_shared_bytes: basic.limits.max_compute_shared_memory_size as usize,
            max_grid: basic.limits.max_compute_work_group_count,
        };

        let computes = |family: &vk::QueueFamilyProperties| {
            family.queue_flags.contains(vk::QueueFlags::COMPUTE)
        };
        let queue_family = families.iter().position(computes).ok_or("has no compute queue")? as u32;
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(queue_family)
            .queue_priorities(&[1.0])];
        let wanted = vk::PhysicalDeviceFeatures {
            shader_int64: vk::TRUE,
            shader_float64: has.shader_float64,
            ..Default::default()
        };
        let mut wanted_11 = vk::PhysicalDeviceVulkan11Features {
            storage_buffer16_bit_access: has_11.storage_buffer16_bit_access,
            ..Default::default()
        };
        let mut wanted_12 = vk::PhysicalDeviceVulkan12Features {
            buffer_device_address: vk::TRUE,
            vulkan_memory_model: vk::TRUE,
            storage_buffer8_bit_access: has_12.storage_buffer8_bit_access,
            shader_buffer_int64_atomics: has_12.shader_buffer_int64_atomics,
            shader_shared_int64_atomics: has_12.shader_shared_int64_atomics,
            ..Default::default()
        };
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_features(&wanted)
            .push_next(&mut wanted_11)
            .push_next(&mut wanted_12);
        // SAFETY: the device has each feature that is asked for.
        let device = unsafe { instance.create_device(physical, &info, None) }
            .map_err(|error| format!("does not open: {error}"))?;
        // SAFETY: the device was made with one queue of this family.
        let queue = Mutex::new(unsafe { device.get_device_queue(queue_family, 0) });
        Ok(Self {
            queue,
            instance,
            physical,
            device,
            queue_family,
            max_allocation: limits_11.max_memory_allocation_size,
            properties,
        })
    }
}
