//! CUDA's streams and events.

use super::api::{
    CU_EVENT_DEFAULT, CU_EVENT_WAIT_DEFAULT, CU_STREAM_NON_BLOCKING, CUDA_ERROR_NOT_READY, CUevent,
};
use super::{Cuda, failure};
use crate::Result;
use crate::engine::{StreamId, Streams};
use std::{ptr::null_mut, time::Duration};

impl Cuda {
    /// An event's handle, with the context made current.
    fn event(&self, event: u64) -> Result<CUevent> {
        self.bind().map(|()| std::ptr::with_exposed_provenance_mut(event as usize))
    }
}

impl Streams for Cuda {
    fn add_stream(&mut self) -> Result<()> {
        let mut stream = null_mut();
        self.bind()?;
        // SAFETY: the context is current.
        unsafe { self.api.cuStreamCreate(&mut stream, CU_STREAM_NON_BLOCKING) }.map_err(failure)?;
        self.streams.push(stream);
        Ok(())
    }

    fn wait(&mut self, stream: StreamId) -> Result<()> {
        // SAFETY: a stream lives as long as `self`.
        unsafe { self.api.cuStreamSynchronize(self.stream(stream)?) }.map_err(failure)
    }

    fn record(&mut self, stream: StreamId) -> Result<u64> {
        let (stream, mut event) = (self.stream(stream)?, null_mut());
        // SAFETY: the event and the stream both belong to the current context.
        unsafe {
            self.api.cuEventCreate(&mut event, CU_EVENT_DEFAULT).map_err(failure)?;
            self.api.cuEventRecord(event, stream).map_err(failure)?;
        }
        Ok(event.expose_provenance() as u64)
    }

    fn hold_until(&mut self, stream: StreamId, event: u64) -> Result<()> {
        let (stream, event) = (self.stream(stream)?, self.event(event)?);
        // SAFETY: the event is recorded, and not yet forgotten.
        unsafe { self.api.cuStreamWaitEvent(stream, event, CU_EVENT_WAIT_DEFAULT) }.map_err(failure)
    }

    fn is_reached(&mut self, event: u64) -> Result<bool> {
        // SAFETY: the event is recorded, and not yet forgotten.
        match unsafe { self.api.cuEventQuery(self.event(event)?) } {
            Err(error) if error.code == CUDA_ERROR_NOT_READY => Ok(false),
            outcome => outcome.map(|()| true).map_err(failure),
        }
    }

    fn time_between(&mut self, start: u64, end: u64) -> Result<Duration> {
        let (start, end, mut milliseconds) = (self.event(start)?, self.event(end)?, 0.0);
        // SAFETY: both events are recorded, and not yet forgotten.
        unsafe {
            self.api.cuEventSynchronize(start).map_err(failure)?;
            self.api.cuEventSynchronize(end).map_err(failure)?;
            self.api.cuEventElapsedTime(&mut milliseconds, start, end).map_err(failure)?;
        }
        Ok(Duration::try_from_secs_f32(milliseconds / 1e3).unwrap_or_default())
    }

    fn forget(&mut self, event: u64) {
        // SAFETY: the event is not used again. The driver keeps it for as long as a stream needs it.
        let _ = self.event(event).map(|event| unsafe { self.api.cuEventDestroy_v2(event) });
    }
}
