//! Streams and events. All streams share one queue, whose order satisfies every wait among them.

use super::{Vulkan, failure};
use crate::Result;
use crate::engine::{StreamId, Streams};
use ash::vk::{self, Handle};
use std::time::Duration;

impl Vulkan {
    /// An event is a pool of one timestamp. Its commands must have finished.
    fn timestamp(&self, event: u64) -> Result<u64> {
        let (mut ticks, flags) =
            ([0u64], vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT);
        // SAFETY: the pool has this query.
        unsafe {
            self.context.device.get_query_pool_results(
                vk::QueryPool::from_raw(event),
                0,
                &mut ticks,
                flags,
            )
        }
        .map_err(failure)?;
        Ok(ticks[0])
    }
}

impl Streams for Vulkan {
    fn add_stream(&mut self) -> Result<()> {
        Ok(())
    }

    fn wait(&mut self, _: StreamId) -> Result<()> {
        self.commands.wait()
    }

    fn record(&mut self, _: StreamId) -> Result<u64> {
        if self.context.physical.timestamps.1 == 0 {
            return Err(failure("the device's queue has no timestamps, which events need"));
        }
        let info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(1);
        // SAFETY: the queue has timestamps, and the query is reset before it is written.
        unsafe {
            let create = || self.context.device.create_query_pool(&info, None).map_err(failure);
            let pool = self.spare_events.pop().map_or_else(create, Ok)?;
            self.commands.record(|device, list| {
                device.cmd_reset_query_pool(list, pool, 0, 1);
                device.cmd_write_timestamp(list, vk::PipelineStageFlags::BOTTOM_OF_PIPE, pool, 0);
            })?;
            self.events.insert(pool.as_raw(), self.commands.count());
            self.commands.submit_if_due().map(|()| pool.as_raw())
        }
    }

    fn hold_until(&mut self, _: StreamId, _: u64) -> Result<()> {
        Ok(())
    }

    fn order(&mut self, _: StreamId, _: StreamId) -> Result<()> {
        Ok(())
    }

    fn is_reached(&mut self, event: u64) -> Result<bool> {
        self.commands.has_finished(self.events[&event])
    }

    fn time_between(&mut self, start: u64, end: u64) -> Result<Duration> {
        self.commands.wait()?;
        let (period, bits) = self.context.physical.timestamps;
        // The counter may have wrapped, so the difference is sign-extended from its width.
        let shifted = self.timestamp(end)?.wrapping_sub(self.timestamp(start)?) << (64 - bits);
        let ticks = (shifted as i64 >> (64 - bits)).max(0);
        Ok(Duration::from_nanos((ticks as f64 * f64::from(period)) as u64))
    }

    fn forget(&mut self, event: u64) {
        self.events.remove(&event);
        self.spare_events.push(vk::QueryPool::from_raw(event));
    }
}

impl Drop for Vulkan {
    fn drop(&mut self) {
        for pool in self.spare_events.drain(..) {
            // SAFETY: by then no command uses it.
            self.commands.defer(move |device| unsafe { device.destroy_query_pool(pool, None) });
        }
    }
}
