//! A physical device, opened with every feature that a module may use.

use super::physical::Physical;
use crate::interop::VulkanHandles;
use ash::{prelude::VkResult, vk, vk::Handle};
use dcompute_manifest::Need;
use std::sync::{Mutex, PoisonError};

pub struct Context {
    pub physical: Physical,
    pub device: ash::Device,
    /// The raw `VkQueue`.
    pub queue: Mutex<u64>,
}

impl Context {
    /// Each physical device is opened once, until it is lost, and never closed: NVIDIA's driver can
    /// hang when threads open and close devices at once.
    pub fn open(index: usize) -> Result<&'static Self, String> {
        static OPEN: Mutex<Vec<&Context>> = Mutex::new(Vec::new());
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: it submits nothing.
        open.retain(|context| unsafe { context.submit(&[], vk::Fence::null()) }.is_ok());
        if let Some(context) = open.iter().find(|it| it.physical.properties.index == index) {
            return Ok(context);
        }
        let physical = Physical::all()?.into_iter().find(|it| it.properties.index == index);
        let context = Self::create(physical.ok_or("the device has gone")?)?;
        Ok(open.push_mut(Box::leak(Box::new(context))))
    }

    /// # Safety
    /// As for `vkQueueSubmit`, except that other threads may use the queue.
    pub unsafe fn submit(&self, work: &[vk::SubmitInfo], fence: vk::Fence) -> VkResult<()> {
        let queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the lock is held, and the caller promises the rest.
        unsafe { self.device.queue_submit(vk::Queue::from_raw(*queue), work, fence) }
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
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(physical.queue_family)
            .queue_priorities(&[1.0])];
        let wanted = vk::PhysicalDeviceFeatures::default()
            .shader_int64(true)
            .shader_float64(has(Need::Float64))
            .shader_storage_image_extended_formats(has(Need::ByteSurfaces));
        let mut wanted_11 = vk::PhysicalDeviceVulkan11Features::default()
            .storage_buffer16_bit_access(has(Need::Storage16));
        let mut wanted_12 = vk::PhysicalDeviceVulkan12Features::default()
            .buffer_device_address(true)
            .vulkan_memory_model(true)
            .vulkan_memory_model_device_scope(physical.has_device_scope)
            .storage_buffer8_bit_access(has(Need::Storage8))
            .shader_buffer_int64_atomics(has(Need::Atomics64))
            .shader_shared_int64_atomics(has(Need::SharedAtomics64));
        // A device that has this extension must be opened with it. We use none of the features that
        // it makes optional.
        let extensions =
            physical.is_portability_subset.then_some(vk::KHR_PORTABILITY_SUBSET_NAME.as_ptr());
        let info = vk::DeviceCreateInfo::default()
            .enabled_extension_names(extensions.as_slice())
            .queue_create_infos(&queues)
            .enabled_features(&wanted)
            .push_next(&mut wanted_11)
            .push_next(&mut wanted_12);
        // SAFETY: the device has each feature that is asked for.
        let device = unsafe { physical.instance.create_device(physical.handle, &info, None) }
            .map_err(|error| {
                format!(
                    "{} does not open: {error}; install a current Vulkan driver",
                    physical.properties.name
                )
            })?;
        // SAFETY: the device was made with one queue of this family.
        let queue = unsafe { device.get_device_queue(physical.queue_family, 0) };
        Ok(Self { physical, device, queue: Mutex::new(queue.as_raw()) })
    }
}
