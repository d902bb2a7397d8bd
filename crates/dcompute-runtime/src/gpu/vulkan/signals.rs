//! Timeline semaphores, which tell how far a stream has come, and timestamps.

use super::{Context, complaint, failure};
use crate::engine::{Marker, Stamp, own};
use crate::{Result, lock};
use ash::vk;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// A driver's wait sleeps until an interrupt, which takes longer than a short kernel. So a wait polls for this long.
const SPIN: Duration = Duration::from_micros(200);

/// It counts a stream's finished submits.
pub struct Semaphore {
    pub handle: vk::Semaphore,
    /// The highest count that it is known to have reached.
    known: AtomicU64,
    /// What the submits after that wait for, each with the submit's own count.
    pub awaited: Mutex<Vec<(u64, Signal)>>,
    context: &'static Context,
}

impl Semaphore {
    pub fn new(context: &'static Context) -> Result<Arc<Self>> {
        let mut kind =
            vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
        // SAFETY: Vulkan 1.2 requires the feature, and the device has it on.
        let handle = unsafe { context.device.create_semaphore(&info, None) }.map_err(failure)?;
        Ok(Arc::new(Self { handle, known: AtomicU64::new(0), awaited: Mutex::default(), context }))
    }

    pub fn has_reached(&self, count: u64) -> Result<bool> {
        if self.known.load(Ordering::Acquire) >= count {
            return Ok(true);
        }
        // SAFETY: the semaphore is alive.
        match unsafe { self.context.device.get_semaphore_counter_value(self.handle) }
            .map_err(failure)?
        {
            // That is how some drivers end all waits once the device is lost.
            u64::MAX => Err(failure(vk::Result::ERROR_DEVICE_LOST)),
            now if now < count => Ok(false),
            now => self.confirm(count, now).map(|()| true),
        }
    }

    /// Notes that it has reached `count`, and stands at `now`.
    ///
    /// The validation layer would report races that are none, unless the host also observes the signals that those
    /// submits waited for. Nor does it learn from a count whose submit another thread has not yet returned from.
    fn confirm(&self, count: u64, now: u64) -> Result<()> {
        if now > count {
            self.sleep_until(count)?;
        }
        let passed =
            Vec::from_iter(lock(&self.awaited).iter().take_while(|it| it.0 <= count).cloned());
        passed.iter().try_for_each(|(_, signal)| signal.wait())?;
        if !passed.is_empty() {
            lock(&self.awaited).retain(|&(own, _)| own > count);
        }
        self.known.fetch_max(count, Ordering::Release);
        Ok(())
    }

    fn sleep_until(&self, count: u64) -> Result<()> {
        let (semaphores, counts) = ([self.handle], [count]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&counts);
        // SAFETY: the semaphore is alive.
        unsafe { self.context.device.wait_semaphores(&info, u64::MAX) }.map_err(failure)
    }

    pub fn wait_for(&self, count: u64) -> Result<()> {
        // A software driver needs the processor that polling would take.
        let (start, polls) = (Instant::now(), !self.context.physical.properties.is_software);
        while !self.has_reached(count)? {
            if !polls || start.elapsed() > SPIN {
                self.sleep_until(count)?;
            }
        }
        Ok(())
    }
}

impl Drop for Semaphore {
    fn drop(&mut self) {
        // SAFETY: a stream keeps its own and those that it waits for until its submits have finished.
        unsafe { self.context.device.destroy_semaphore(self.handle, None) }
    }
}

/// The end of a submit.
#[derive(Clone)]
pub struct Signal {
    pub semaphore: Arc<Semaphore>,
    pub count: u64,
}

impl Marker for Signal {
    fn is_reached(&self) -> Result<bool> {
        self.semaphore.has_reached(self.count)
    }

    fn wait(&self) -> Result<()> {
        self.semaphore.wait_for(self.count)
    }
}

/// A pool of one timestamp. No queued work may use it when it is dropped.
pub struct Timestamp {
    pool: vk::QueryPool,
    context: &'static Context,
}

impl Timestamp {
    /// Has the device note when the commands so far in `list` end.
    ///
    /// # Safety
    /// `list` must be recording.
    pub unsafe fn write(context: &'static Context, list: vk::CommandBuffer) -> Result<Arc<Self>> {
        if context.physical.timestamps.1 == 0 {
            return Err(complaint("the device's queue has no timestamps"));
        }
        let info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(1);
        let (device, spare) = (&context.device, lock(&context.spare_stamps).pop());
        // SAFETY: the queue has timestamps, and the query is reset before it is written.
        unsafe {
            let pool =
                spare.map_or_else(|| device.create_query_pool(&info, None).map_err(failure), Ok)?;
            device.cmd_reset_query_pool(list, pool, 0, 1);
            device.cmd_write_timestamp(list, vk::PipelineStageFlags::BOTTOM_OF_PIPE, pool, 0);
            Ok(Arc::new(Self { pool, context }))
        }
    }

    fn ticks(&self) -> Result<u64> {
        let (mut ticks, flags) =
            ([0u64], vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT);
        // SAFETY: the pool has this query, and the device has passed it.
        unsafe { self.context.device.get_query_pool_results(self.pool, 0, &mut ticks, flags) }
            .map_err(failure)?;
        Ok(ticks[0])
    }
}

impl Stamp for Timestamp {
    fn since(&self, start: &dyn Stamp) -> Result<Duration> {
        let (period, bits) = self.context.physical.timestamps;
        // The counter may have wrapped, so the difference is sign-extended from its width.
        let shifted = self.ticks()?.wrapping_sub(own::<Self>(start).ticks()?) << (64 - bits);
        let ticks = (shifted as i64 >> (64 - bits)).max(0);
        Ok(Duration::from_nanos((ticks as f64 * f64::from(period)) as u64))
    }
}

impl Drop for Timestamp {
    fn drop(&mut self) {
        lock(&self.context.spare_stamps).push(self.pool);
    }
}
