//! A physical device, opened with every feature that a module may use.

use super::matrices::{BFLOAT16_EXTENSION, Bfloat16Features};
use super::{durations::Generation, images::SamplerKey, physical::Physical};
use crate::{engine::Role, interop::VulkanHandles, lock};
use ash::{prelude::VkResult, vk, vk::Handle};
use dcompute_manifest::Need;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// More streams than this share queues.
const MAX_QUEUES: u32 = 8;

pub struct Context {
    pub physical: Physical,
    pub device: ash::Device,
    /// Each raw `VkQueue`. All are of one family, so buffers need no transfer of ownership.
    queues: Vec<Mutex<u64>>,
    /// How many streams have been given a queue.
    stream_count: AtomicUsize,
    pub generation: Generation,
    /// A driver may allow as few as 4,000 samplers, and there are only 16 kinds.
    pub samplers: Mutex<Vec<(SamplerKey, vk::Sampler)>>,
    /// Pools of one timestamp that nothing uses. A new one costs as much as dozens of launches.
    pub spare_stamps: Mutex<Vec<vk::QueryPool>>,
}

impl Context {
    /// Each physical device is opened once, until it is lost, and never closed: NVIDIA's driver can
    /// hang when threads open and close devices at once.
    pub fn open(index: usize) -> Result<&'static Self, String> {
        static OPEN: Mutex<Vec<&Context>> = Mutex::new(Vec::new());
        let mut open = lock(&OPEN);
        // SAFETY: it submits nothing.
        open.retain(|context| unsafe { context.submit(&context.queues[0], &[]) }.is_ok());
        if let Some(context) = open.iter().find(|it| it.physical.properties.index == index) {
            return Ok(context);
        }
        let physical = Physical::all()?.into_iter().find(|it| it.properties.index == index);
        let context = Self::create(physical.ok_or("the device has gone")?)?;
        Ok(open.push_mut(Box::leak(Box::new(context))))
    }

    /// The main stream and transfers each have a queue to themselves, as far as there are enough.
    pub fn queue_for(&self, role: Role) -> &Mutex<u64> {
        let count = self.queues.len();
        &self.queues[match role {
            Role::Main => 0,
            Role::Transfers => count - 1,
            Role::Other if count <= 2 => count - 1,
            Role::Other => 1 + self.stream_count.fetch_add(1, Relaxed) % (count - 2),
        }]
    }

    /// # Safety
    /// As for `vkQueueSubmit`, except that other threads may use the queue.
    pub unsafe fn submit(&self, queue: &Mutex<u64>, work: &[vk::SubmitInfo]) -> VkResult<()> {
        let queue = lock(queue);
        // SAFETY: the lock is held, and the caller promises the rest.
        unsafe { self.device.queue_submit(vk::Queue::from_raw(*queue), work, vk::Fence::null()) }
    }

    pub fn handles(&self) -> VulkanHandles {
        VulkanHandles {
            instance: self.physical.instance.handle().as_raw(),
            physical_device: self.physical.handle.as_raw(),
            device: self.device.handle().as_raw(),
            queue_family: self.physical.queue_family,
        }
    }

    fn create(physical: Physical) -> Result<Self, String> {
        let has = |need| !physical.abilities.lacks.contains(&need);
        let priorities = vec![1.0; physical.queue_count.min(MAX_QUEUES) as usize];
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(physical.queue_family)
            .queue_priorities(&priorities)];
        let wanted = vk::PhysicalDeviceFeatures::default()
            .shader_int64(true)
            .shader_float64(has(Need::Float64))
            .shader_storage_image_extended_formats(has(Need::ByteSurfaces));
        let mut wanted_11 = vk::PhysicalDeviceVulkan11Features::default()
            .storage_buffer16_bit_access(has(Need::Storage16));
        let mut wanted_12 = vk::PhysicalDeviceVulkan12Features::default()
            .buffer_device_address(true)
            .timeline_semaphore(true)
            .shader_float16(has(Need::MatricesF16))
            .shader_int8(has(Need::MatricesI8))
            .vulkan_memory_model(true)
            .vulkan_memory_model_device_scope(physical.has_device_scope)
            .storage_buffer8_bit_access(has(Need::Storage8))
            .shader_buffer_int64_atomics(has(Need::Atomics64))
            .shader_shared_int64_atomics(has(Need::SharedAtomics64));
        let mut varies = vk::PhysicalDeviceSubgroupSizeControlFeatures::default()
            .subgroup_size_control(true)
            .compute_full_subgroups(has(Need::MatricesF16));
        let mut matrices =
            vk::PhysicalDeviceCooperativeMatrixFeaturesKHR::default().cooperative_matrix(true);
        let mut bfloat16 = Bfloat16Features::new(vk::TRUE);
        let mut reconverges = vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR::default()
            .shader_maximal_reconvergence(true);
        let mut barrier2 =
            vk::PhysicalDeviceSynchronization2Features::default().synchronization2(true);
        let extensions = [
            // A device that has this one must be opened with it. We use none of the features that it makes optional.
            (physical.is_portability_subset, vk::KHR_PORTABILITY_SUBSET_NAME),
            (physical.can_vary_subgroups, vk::EXT_SUBGROUP_SIZE_CONTROL_NAME),
            (physical.can_reconverge, vk::KHR_SHADER_MAXIMAL_RECONVERGENCE_NAME),
            (has(Need::MatricesF16), vk::KHR_COOPERATIVE_MATRIX_NAME),
            (has(Need::MatricesBf16), BFLOAT16_EXTENSION),
        ];
        let extensions =
            Vec::from_iter(extensions.iter().filter(|it| it.0).map(|(_, name)| name.as_ptr()));
        let mut info = vk::DeviceCreateInfo::default()
            .enabled_extension_names(&extensions)
            .queue_create_infos(&queues)
            .enabled_features(&wanted)
            .push_next(&mut wanted_11)
            .push_next(&mut wanted_12);
        if physical.can_vary_subgroups {
            info = info.push_next(&mut varies);
        }
        if physical.has_barrier2 {
            info = info.push_next(&mut barrier2);
        }
        if physical.can_reconverge {
            info = info.push_next(&mut reconverges);
        }
        if has(Need::MatricesF16) {
            info = info.push_next(&mut matrices);
        }
        if has(Need::MatricesBf16) {
            info = info.push_next(&mut bfloat16);
        }
        // SAFETY: the device has each feature that is asked for.
        let device = unsafe { physical.instance.create_device(physical.handle, &info, None) }
            .map_err(|error| {
                format!(
                    "{} does not open: {error}; install a current Vulkan driver",
                    physical.properties.name
                )
            })?;
        // SAFETY: the device was made with so many queues of this family.
        let queue =
            |index| unsafe { device.get_device_queue(physical.queue_family, index) }.as_raw();
        Ok(Self {
            queues: (0..priorities.len() as u32).map(queue).map(Mutex::new).collect(),
            physical,
            device,
            stream_count: AtomicUsize::new(0),
            generation: Generation::default(),
            samplers: Mutex::default(),
            spare_stamps: Mutex::default(),
        })
    }
}
