//! One ordered stream of commands. They go out in batches, since a submit costs more than a launch.

use super::{Context, failure};
use crate::Result;
use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

const MAX_BATCH: usize = 1024;
/// A submit costs as much as dozens of launches, and asking whether the device is idle as much as one.
const PATIENCE: Duration = Duration::from_micros(500);
const MAX_IN_FLIGHT: usize = 8;
const ANY_WORK: Stage = Stage::from_raw(Stage::COMPUTE_SHADER.as_raw() | Stage::TRANSFER.as_raw());

#[derive(Clone, Copy)]
struct Batch {
    list: vk::CommandBuffer,
    fence: vk::Fence,
}

type Cleanup = Box<dyn FnOnce(&ash::Device) + Send>;

pub struct Commands {
    context: &'static Context,
    pool: vk::CommandPool,
    /// The batch being recorded, and how many commands it has.
    open: Option<(Batch, usize)>,
    /// That of the open batch's last command, if it was a dispatch.
    last_pipeline: Option<vk::Pipeline>,
    in_flight: VecDeque<Batch>,
    idle: Vec<Batch>,
    /// When the device was last found busy, or given work.
    last_busy: Instant,
    /// How many batches have finished.
    retired: u64,
    /// What to destroy once so many batches have finished.
    leftovers: VecDeque<(u64, Cleanup)>,
}

impl Commands {
    pub fn new(context: &'static Context) -> Result<Self> {
        let (device, family) = (&context.device, context.physical.queue_family);
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(family);
        // SAFETY: the device has this family.
        let pool = unsafe { device.create_command_pool(&info, None) };
        Ok(Self {
            pool: pool.map_err(failure)?,
            context,
            open: None,
            last_pipeline: None,
            in_flight: VecDeque::new(),
            idle: Vec::new(),
            last_busy: Instant::now(),
            retired: 0,
            leftovers: VecDeque::new(),
        })
    }

    /// Adds a command that sees all earlier ones' writes.
    pub fn record(&mut self, command: impl FnOnce(&ash::Device, vk::CommandBuffer)) -> Result<()> {
        self.add(None, command)
    }

    /// As [`Self::record`], for a dispatch with a pipeline that lasts as long as the device.
    pub fn record_with(
        &mut self,
        pipeline: vk::Pipeline,
        command: impl FnOnce(&ash::Device, vk::CommandBuffer),
    ) -> Result<()> {
        self.add(Some(pipeline), command)
    }

    fn add(
        &mut self,
        pipeline: Option<vk::Pipeline>,
        command: impl FnOnce(&ash::Device, vk::CommandBuffer),
    ) -> Result<()> {
        let (batch, count) = self.open.map_or_else(|| self.begin().map(|batch| (batch, 0)), Ok)?;
        let last = std::mem::replace(&mut self.last_pipeline, pipeline);
        let stages = if last.and(pipeline).is_some() { Stage::COMPUTE_SHADER } else { ANY_WORK };
        self.barrier(batch, [stages; 2], Access::MEMORY_READ | Access::MEMORY_WRITE);
        let device = &self.context.device;
        if let Some(pipeline) = pipeline.filter(|_| pipeline != last) {
            // SAFETY: the batch is being recorded.
            unsafe {
                device.cmd_bind_pipeline(batch.list, vk::PipelineBindPoint::COMPUTE, pipeline)
            }
        }
        command(device, batch.list);
        self.open = Some((batch, count + 1));
        Ok(())
    }

    /// The number of batches that hold all commands so far.
    pub fn count(&self) -> u64 {
        self.retired + self.in_flight.len() as u64 + u64::from(self.open.is_some())
    }

    /// Runs `cleanup` once the commands so far have finished.
    pub fn defer(&mut self, cleanup: impl FnOnce(&ash::Device) + Send + 'static) {
        self.leftovers.push_back((self.count(), Box::new(cleanup)));
    }

    /// Whether the first `count` batches have finished.
    pub fn has_finished(&mut self, count: u64) -> Result<bool> {
        self.submit()?;
        match count.checked_sub(self.retired + 1) {
            None => Ok(true),
            // SAFETY: the fence is valid.
            Some(index) => unsafe {
                self.context.device.get_fence_status(self.in_flight[index as usize].fence)
            }
            .map_err(failure),
        }
    }

    fn barrier(&self, batch: Batch, [after, before]: [Stage; 2], access: Access) {
        let memory = [vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(access)];
        let flags = vk::DependencyFlags::empty();
        // SAFETY: the batch is being recorded.
        unsafe {
            self.context.device.cmd_pipeline_barrier(
                batch.list,
                after,
                before,
                flags,
                &memory,
                &[],
                &[],
            )
        }
    }

    fn begin(&mut self) -> Result<Batch> {
        self.retire_until(MAX_IN_FLIGHT - 1)?;
        self.last_pipeline = None;
        let device = &self.context.device;
        let request = vk::CommandBufferAllocateInfo::default()
            .command_pool(self.pool)
            .command_buffer_count(1);
        let once = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: an idle batch has finished, and beginning it again resets it.
        unsafe {
            let batch = match self.idle.pop() {
                Some(batch) => batch,
                None => Batch {
                    list: device.allocate_command_buffers(&request).map_err(failure)?[0],
                    fence: device.create_fence(&Default::default(), None).map_err(failure)?,
                },
            };
            device.begin_command_buffer(batch.list, &once).map_err(failure)?;
            Ok(batch)
        }
    }

    /// Submits the batch if it is full, or if the device would otherwise have nothing to do.
    pub fn submit_if_due(&mut self) -> Result<()> {
        let has_room = self.open.is_some_and(|(_, count)| count < MAX_BATCH);
        let Some(last) = self.in_flight.back().filter(|_| has_room) else { return self.submit() };
        if self.last_busy.elapsed() < PATIENCE {
            return Ok(());
        }
        self.last_busy = Instant::now();
        // SAFETY: the fence is valid.
        match unsafe { self.context.device.get_fence_status(last.fence) } {
            Ok(false) => Ok(()),
            _ => self.submit(),
        }
    }

    fn submit(&mut self) -> Result<()> {
        let Some((batch, _)) = self.open.take() else { return Ok(()) };
        self.barrier(batch, [ANY_WORK, Stage::HOST], Access::HOST_READ | Access::HOST_WRITE);
        let (device, lists) = (&self.context.device, [batch.list]);
        // SAFETY: the batch is being recorded, and its fence is reset.
        unsafe {
            device.end_command_buffer(batch.list).map_err(failure)?;
            self.context
                .submit(&[vk::SubmitInfo::default().command_buffers(&lists)], batch.fence)
                .map_err(failure)?;
        }
        self.in_flight.push_back(batch);
        self.last_busy = Instant::now();
        Ok(())
    }

    fn retire_until(&mut self, remaining: usize) -> Result<()> {
        while self.in_flight.len() > remaining {
            let (device, fences) = (&self.context.device, [self.in_flight[0].fence]);
            // SAFETY: the fence was submitted.
            unsafe {
                device
                    .wait_for_fences(&fences, true, u64::MAX)
                    .and_then(|()| device.reset_fences(&fences))
            }
            .map_err(failure)?;
            self.idle.extend(self.in_flight.pop_front());
            self.retired += 1;
        }
        while let Some((_, cleanup)) = self.leftovers.pop_front_if(|(due, _)| *due <= self.retired)
        {
            cleanup(&self.context.device);
        }
        Ok(())
    }

    pub fn wait(&mut self) -> Result<()> {
        self.submit()?;
        self.retire_until(0)
    }
}

impl Drop for Commands {
    fn drop(&mut self) {
        let _ = self.wait();
        // SAFETY: the device is idle or lost.
        unsafe {
            for batch in self.idle.iter().chain(&self.in_flight) {
                self.context.device.destroy_fence(batch.fence, None);
            }
            self.context.device.destroy_command_pool(self.pool, None);
        }
    }
}
