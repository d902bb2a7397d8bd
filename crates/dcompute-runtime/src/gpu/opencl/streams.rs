//! Each stream is a command queue that runs in order, and each event a marker in one.

use super::{Opened, failure, images::Image, kernels::Entry};
use crate::command::{Command, Origin, Transfer};
use crate::engine::{Marker, Queue, Stamp, own, pointer};
use crate::gpu::{Step, steps};
use crate::{Backend, Error, Result};
use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
use opencl3::event::{CL_COMPLETE, Event};
use opencl3::{error_codes::ClError, types::CL_NON_BLOCKING};
use std::{ffi::c_void, sync::Arc, time::Duration};

pub struct Stream {
    queue: CommandQueue,
    device: Arc<Opened>,
}

impl Stream {
    pub fn new(device: &Arc<Opened>) -> Result<Self> {
        let queue = CommandQueue::create_default_with_properties(
            &device.context,
            CL_QUEUE_PROFILING_ENABLE,
            0,
        );
        Ok(Self { queue: queue.map_err(failure)?, device: device.clone() })
    }

    /// # Safety
    /// The step must be valid.
    unsafe fn take(&self, step: Step) -> Result<Event> {
        let queue = &self.queue;
        // SAFETY: the caller's promise. The driver copies a pattern before it returns.
        unsafe {
            let copy = |Transfer { from, to, size }| {
                let [from, to] = [from, to].map(pointer::<c_void>);
                queue.enqueue_svm_mem_cpy(CL_NON_BLOCKING, to, from, size, &[]).map_err(failure)
            };
            match step {
                Step::Dispatch(dispatch) => {
                    own::<Entry>(&*dispatch.call.code.entry).enqueue(queue, &dispatch)
                }
                Step::Copy(transfer) | Step::Fetch([transfer, Transfer { size: 0, .. }]) => {
                    copy(transfer)
                }
                Step::Fetch([status, data]) => copy(status).and_then(|_| copy(data)),
                Step::Fill { address, words, word } => queue
                    .enqueue_svm_mem_fill(pointer(address), &[word], 4 * words, &[])
                    .map_err(failure),
                Step::CopyImage { image, address, direction } => own::<Image>(image)
                    .copy(&self.device, queue, address, direction)
                    .map_err(failure),
                Step::Replay(_) => unreachable!("a graph is replayed by a loop"),
            }
        }
    }

    fn marker(&self) -> Result<Arc<Reading>> {
        // SAFETY: it names no event.
        let event = unsafe { self.queue.enqueue_marker_with_wait_list(&[]) }.map_err(failure)?;
        // Another queue may wait for it only once it is flushed.
        self.queue.flush().map_err(failure)?;
        Ok(Arc::new(Reading(event)))
    }
}

impl Queue for Stream {
    unsafe fn run(&mut self, command: &Command, origin: Origin) -> Result<()> {
        // SAFETY: the caller's promise.
        steps(command, origin, |step| unsafe { self.take(step).map(drop) })?;
        self.queue.flush().map_err(failure)
    }

    fn mark(&mut self) -> Result<Arc<dyn Marker>> {
        Ok(self.marker()?)
    }

    fn hold_until(&mut self, marker: &Arc<dyn Marker>) -> Result<()> {
        let awaited = [own::<Reading>(&**marker).0.get()];
        // SAFETY: the event is alive, and of this context.
        unsafe { self.queue.enqueue_barrier_with_wait_list(&awaited) }.map(drop).map_err(failure)
    }

    fn stamp(&mut self) -> Result<Arc<dyn Stamp>> {
        Ok(self.marker()?)
    }
}

/// The event of a marker.
struct Reading(Event);

impl Marker for Reading {
    fn is_reached(&self) -> Result<bool> {
        match self.0.command_execution_status().map_err(failure)?.0 {
            // Once a command has ended abnormally, OpenCL promises nothing of its context.
            code @ ..0 => Err(Error::DeviceLost {
                backend: Backend::OpenCl,
                code,
                reason: ClError(code).to_string(),
            }),
            status => Ok(status == CL_COMPLETE),
        }
    }

    fn wait(&self) -> Result<()> {
        self.0.wait().map_err(|error| self.is_reached().err().unwrap_or_else(|| failure(error)))
    }
}

impl Stamp for Reading {
    fn since(&self, start: &dyn Stamp) -> Result<Duration> {
        let [start, end] =
            [own::<Self>(start), self].map(|it| it.0.profiling_command_end().map_err(failure));
        Ok(Duration::from_nanos(end?.saturating_sub(start?)))
    }
}
