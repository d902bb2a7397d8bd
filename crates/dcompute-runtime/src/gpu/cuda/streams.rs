//! CUDA's streams and events.

use super::{Cuda, failure};
use crate::Result;
use crate::engine::{StreamId, Streams};
use cudarc::driver::{DriverError, result, sys};
use std::time::Duration;

impl Cuda {
    /// An event's handle, with the context made current.
    fn event(&self, event: u64) -> Result<sys::CUevent> {
        self.bind().map(|()| std::ptr::with_exposed_provenance_mut(event as usize))
    }
}

impl Streams for Cuda {
    fn add_stream(&mut self) -> Result<()> {
        self.streams.push(self.context.new_stream().map_err(failure)?);
        Ok(())
    }

    fn wait(&mut self, stream: StreamId) -> Result<()> {
        self.streams[stream].synchronize().map_err(failure)
    }

    fn record(&mut self, stream: StreamId) -> Result<u64> {
        let stream = self.stream(stream)?;
        let event = result::event::create(sys::CUevent_flags::CU_EVENT_DEFAULT).map_err(failure)?;
        // SAFETY: both belong to the current context.
        unsafe { result::event::record(event, stream) }.map_err(failure)?;
        Ok(event.expose_provenance() as u64)
    }

    fn hold_until(&mut self, stream: StreamId, event: u64) -> Result<()> {
        let flags = sys::CUevent_wait_flags::CU_EVENT_WAIT_DEFAULT;
        // SAFETY: the event is recorded, and not yet forgotten.
        unsafe { result::stream::wait_event(self.stream(stream)?, self.event(event)?, flags) }
            .map_err(failure)
    }

    fn is_reached(&mut self, event: u64) -> Result<bool> {
        // SAFETY: as above.
        match unsafe { result::event::query(self.event(event)?) } {
            Err(DriverError(sys::CUresult::CUDA_ERROR_NOT_READY)) => Ok(false),
            outcome => outcome.map(|()| true).map_err(failure),
        }
    }

    fn time_between(&mut self, start: u64, end: u64) -> Result<Duration> {
        let (start, end) = (self.event(start)?, self.event(end)?);
        // SAFETY: as above.
        let milliseconds = unsafe {
            result::event::synchronize(start)
                .and_then(|()| result::event::synchronize(end))
                .and_then(|()| result::event::elapsed(start, end))
        };
        Ok(Duration::try_from_secs_f32(milliseconds.map_err(failure)? / 1e3).unwrap_or_default())
    }

    fn forget(&mut self, event: u64) {
        // SAFETY: it is not used again. The driver keeps it for as long as a stream needs it.
        let _ = self.event(event).map(|event| unsafe { result::event::destroy(event) });
    }
}
