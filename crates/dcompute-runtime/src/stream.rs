//! Queues of work that may overlap, and points in them.

use crate::engine::{MAIN_STREAM, StreamId};
use crate::{Device, Error, Result, Slice};
use bytemuck::{AnyBitPattern, Pod};
use std::{sync::Arc, time::Duration};

/// An ordered queue of work on a device. [`Launch::stream`](crate::Launch::stream) puts a launch in
/// it. A clone is the same stream.
///
/// On CUDA, different streams run at the same time; the other back ends run all work in turn. Where
/// two streams use one buffer and either writes it, the later waits for the earlier by itself.
#[derive(Clone, Debug)]
pub struct Stream(Arc<Lease>);

#[derive(Debug)]
struct Lease {
    device: Device,
    id: StreamId,
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.id != MAIN_STREAM {
            self.device.state().spare_streams.push(self.id);
        }
    }
}

/// A point in a stream, and the time at which the device reached it.
#[derive(Debug)]
pub struct Event {
    device: Device,
    handle: u64,
}

impl Device {
    /// The stream for all work that names none.
    pub fn main_stream(&self) -> Stream {
        Stream(Arc::new(Lease { device: self.clone(), id: MAIN_STREAM }))
    }

    /// Another stream.
    pub fn new_stream(&self) -> Result<Stream> {
        let id = self.state().take_stream()?;
        Ok(Stream(Arc::new(Lease { device: self.clone(), id })))
    }
}

impl Stream {
    /// The device that runs it.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    pub(crate) fn id(&self) -> StreamId {
        self.0.id
    }

    /// Waits for this stream's work. If a kernel in any stream has panicked, it returns that error.
    pub fn synchronize(&self) -> Result<()> {
        self.device().state().settle(self.id())
    }

    /// Marks the point after all work so far.
    pub fn record(&self) -> Result<Event> {
        let handle = self.device().state().queue().record(self.id())?;
        Ok(Event { device: self.device().clone(), handle })
    }

    /// Makes this stream's later work wait for `event`. The host does not wait.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        self.device().check_owns("the event", &event.device).map_err(Error::invalid)?;
        self.device().state().queue().hold_until(self.id(), event.handle)
    }

    /// [`Slice::copy_from`], in this stream. Either side may be a [`HostBuffer`](crate::HostBuffer).
    pub fn copy<T: AnyBitPattern>(&self, source: &Slice<T>, target: &mut Slice<T>) -> Result<()> {
        self.device()
            .check_owns("the target of the copy", target.device())
            .map_err(Error::invalid)?;
        target.copy_on(self.id(), source)
    }

    /// [`Slice::fill`], in this stream.
    pub fn fill<T: Pod>(&self, target: &mut Slice<T>, value: T) -> Result<()> {
        self.device().check_owns("the buffer to fill", target.device()).map_err(Error::invalid)?;
        target.fill_on(self.id(), value)
    }
}

impl Event {
    /// Whether the device has reached it. This does not wait.
    pub fn is_reached(&self) -> Result<bool> {
        self.device.state().queue().is_reached(self.handle)
    }

    /// Waits until the device has reached it. If a kernel has panicked, it returns that error.
    pub fn synchronize(&self) -> Result<()> {
        // In a stream of its own, so as not to wait for what was queued after the event.
        let stream = self.device.new_stream()?;
        stream.wait_for(self)?;
        stream.synchronize()
    }

    /// Waits for both events, and gives the device's time from `start` to this one, or zero if this
    /// came first. If a kernel has panicked, it returns that error, as the work may have been skipped.
    pub fn elapsed_since(&self, start: &Self) -> Result<Duration> {
        self.device.check_owns("the event", &start.device).map_err(Error::invalid)?;
        self.synchronize()?;
        self.device.state().queue().time_between(start.handle, self.handle)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        self.device.state().queue().forget(self.handle);
    }
}
