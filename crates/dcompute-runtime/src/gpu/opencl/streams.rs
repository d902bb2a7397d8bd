//! Each stream is a command queue that runs in order, and each event a marker in one.

use super::{OpenCl, failure};
use crate::Result;
use crate::engine::{StreamId, Streams};
use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
use opencl3::{error_codes::ClError, event::CL_COMPLETE};
use std::time::Duration;

impl Streams for OpenCl {
    fn add_stream(&mut self) -> Result<()> {
        let queue = CommandQueue::create_default_with_properties(
            &self.context,
            CL_QUEUE_PROFILING_ENABLE,
            0,
        );
        self.streams.push(queue.map_err(failure)?);
        Ok(())
    }

    fn wait(&mut self, stream: StreamId) -> Result<()> {
        self.streams[stream].finish().map_err(failure)
    }

    fn record(&mut self, stream: StreamId) -> Result<u64> {
        let queue = &self.streams[stream];
        // SAFETY: it names no event.
        let event = unsafe { queue.enqueue_marker_with_wait_list(&[]) }.map_err(failure)?;
        // Another queue may wait for it only once it is flushed.
        queue.flush().map_err(failure)?;
        let key = event.get().addr() as u64;
        self.events.insert(key, event);
        Ok(key)
    }

    fn hold_until(&mut self, stream: StreamId, event: u64) -> Result<()> {
        let awaited = [self.events[&event].get()];
        // SAFETY: the event is alive, and of this context.
        unsafe { self.streams[stream].enqueue_barrier_with_wait_list(&awaited) }
            .map(drop)
            .map_err(failure)
    }

    fn is_reached(&mut self, event: u64) -> Result<bool> {
        match self.events[&event].command_execution_status().map_err(failure)?.0 {
            error @ ..0 => Err(failure(ClError(error))),
            status => Ok(status == CL_COMPLETE),
        }
    }

    fn time_between(&mut self, start: u64, end: u64) -> Result<Duration> {
        let time = |event| {
            let event: &opencl3::event::Event = &self.events[&event];
            event.wait().and_then(|()| event.profiling_command_end()).map_err(failure)
        };
        Ok(Duration::from_nanos(time(end)?.saturating_sub(time(start)?)))
    }

    fn forget(&mut self, event: u64) {
        self.events.remove(&event);
    }
}
