//! Points in streams, which the host can wait for, await and time.

use crate::scheduler::{Checkpoint, Mode, blocking};
use crate::{Device, Error, Result, lock, timeline::Point};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::{fmt, pin::Pin, time::Duration};

type Waiting = Pin<Box<dyn Future<Output = Result<()>> + Send>>;

/// A point in a stream, and the time at which the device reached it.
///
/// It is also a future, for any executor, that gives what [`Event::synchronize`] would. To use the event
/// afterwards, await `&event`.
pub struct Event {
    // The fields drop in this order, since the device's drop waits for its work.
    waiting: Mutex<Option<Waiting>>,
    checkpoint: Arc<Checkpoint>,
    device: Device,
}

impl Event {
    pub(crate) fn new(device: &Device, checkpoint: Checkpoint) -> Self {
        Self { waiting: Mutex::new(None), checkpoint: checkpoint.into(), device: device.clone() }
    }

    pub(crate) fn point_on(&self, device: &Device) -> Result<Point> {
        device.check_owns("the event", &self.device).map_err(Error::invalid)?;
        Ok(self.checkpoint.point)
    }

    /// Whether the device has reached it. This does not wait.
    pub fn is_reached(&self) -> Result<bool> {
        self.checkpoint.is_reached()
    }

    /// Waits until the device has reached it. If a kernel has panicked, it returns that error.
    pub fn synchronize(&self) -> Result<()> {
        self.device.check_not_recording("a wait")?;
        blocking(self.device.scheduler().settle_at(&self.checkpoint, Mode::Blocking))
    }

    /// Waits for both events, and gives the device's time from `start` to this one, or zero if this
    /// came first. If a kernel has panicked, it returns that error, as the work may have been skipped.
    pub fn elapsed_since(&self, start: &Self) -> Result<Duration> {
        let first = start.point_on(&self.device)?;
        self.synchronize()?;
        blocking(self.device.scheduler().reach_all(&[first], Mode::Blocking))?;
        self.checkpoint.stamp.clone()?.since(&*start.checkpoint.stamp.clone()?)
    }
}

impl IntoFuture for &Event {
    type Output = Result<()>;
    type IntoFuture = Waiting;

    fn into_future(self) -> Waiting {
        let (device, checkpoint) = (self.device.clone(), self.checkpoint.clone());
        Box::pin(async move { device.scheduler().settle_at(&checkpoint, Mode::Async).await })
    }
}

impl Future for Event {
    type Output = Result<()>;

    fn poll(self: Pin<&mut Self>, context: &mut Context) -> Poll<Result<()>> {
        let mut waiting = lock(&self.waiting);
        let outcome = waiting.get_or_insert_with(|| (&*self).into_future()).as_mut().poll(context);
        waiting.take_if(|_| outcome.is_ready());
        outcome
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").field("device", &self.device).finish_non_exhaustive()
    }
}
