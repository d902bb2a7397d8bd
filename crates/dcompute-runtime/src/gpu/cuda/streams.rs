//! CUDA's streams and events.

use super::api::*;
use super::context::{Context, Handle};
use super::{Cuda, graphs::Instance, images::Image, modules};
use crate::command::{Command, Origin, Transfer};
use crate::engine::{Marker, Queue, Stamp, own};
use crate::gpu::{Step, steps};
use crate::{Result, lock};
use std::{ffi::c_void, ptr::null_mut, sync::Arc, time::Duration};

pub struct Stream {
    handle: Handle,
    is_borrowed: bool,
    /// Room for the pointers to a launch's parameters.
    fields: Vec<Handle>,
    fetch: Arc<modules::Function>,
    context: Arc<Context>,
}

impl Stream {
    pub fn new(cuda: &Cuda) -> Result<Self> {
        let mut handle = null_mut();
        // SAFETY: the pointer is to a local.
        let create =
            |api: &'static Api| unsafe { api.cuStreamCreate(&mut handle, CU_STREAM_NON_BLOCKING) };
        cuda.context.with(create)?;
        let mut stream = Self::borrow(cuda, handle);
        stream.is_borrowed = false;
        Ok(stream)
    }

    pub fn borrow(Cuda { context, fetch }: &Cuda, handle: CUstream) -> Self {
        let (fetch, context) = (fetch.clone(), context.clone());
        Self { handle: Handle(handle), is_borrowed: true, fields: Vec::new(), fetch, context }
    }

    fn record(&self, keeps_time: bool) -> Result<Arc<Event>> {
        self.context.with(|api| {
            let spare = lock(&self.context.spare_events[usize::from(keeps_time)]).pop();
            let mut handle = spare.unwrap_or(Handle(null_mut()));
            let flags = if keeps_time { CU_EVENT_DEFAULT } else { CU_EVENT_DISABLE_TIMING };
            // SAFETY: the event and the stream are both of the current context. A stream that waits for a spare
            // event goes on waiting for the earlier record.
            unsafe {
                if spare.is_none() {
                    api.cuEventCreate(&mut handle.0, flags)?;
                }
                let event = Event { handle, keeps_time, context: self.context.clone() };
                api.cuEventRecord(handle.0, self.handle.0)?;
                Ok(Arc::new(event))
            }
        })
    }
}

/// # Safety
/// The kernel's parameters must be valid. The driver copies them before it returns.
#[inline]
unsafe fn launch(
    api: &'static Api,
    kernel: KernelNode,
    stream: CUstream,
) -> Result<(), DriverError> {
    let KernelNode { function, grid: [x, y, z], block, shared_bytes, parameters, extra } = kernel;
    let [width, height, depth] = block;
    // SAFETY: the caller's promise.
    unsafe {
        api.cuLaunchKernel(
            function,
            x,
            y,
            z,
            width,
            height,
            depth,
            shared_bytes,
            stream,
            parameters,
            extra,
        )
    }
}

impl Queue for Stream {
    unsafe fn run(&mut self, command: &Command, origin: Origin) -> Result<()> {
        let Self { handle: Handle(stream), ref mut fields, ref fetch, ref context, .. } = *self;
        // SAFETY: the caller's promise. The driver tells from an address where it lies.
        let mut take = |api: &'static Api, step: Step| unsafe {
            match step {
                Step::Dispatch(dispatch) => {
                    launch(api, modules::describe(&dispatch, fields), stream)
                }
                Step::Copy(Transfer { from, to, size }) => {
                    api.cuMemcpyAsync(to, from, size, stream)
                }
                Step::Fill { address, words, word } => {
                    api.cuMemsetD32Async(address, word, words, stream)
                }
                Step::CopyImage { image, address, direction } => {
                    api.cuMemcpy3DAsync_v2(&own::<Image>(image).copy(address, direction), stream)
                }
                Step::Fetch([status, data]) => {
                    let values = [status.from, status.to, status.size as u64, data.from, data.to];
                    let mut fields =
                        values.each_ref().map(|it| std::ptr::from_ref(it) as *mut c_void);
                    let kernel = KernelNode {
                        function: fetch.handle.0,
                        grid: [1; 3],
                        block: [(status.size + data.size) as u32, 1, 1],
                        shared_bytes: 0,
                        parameters: fields.as_mut_ptr(),
                        extra: null_mut(),
                    };
                    launch(api, kernel, stream)
                }
                Step::Replay(instance) => {
                    api.cuGraphLaunch(own::<Instance>(&**instance).handle.0, stream)
                }
            }
        };
        context.with(|api| steps(command, origin, |step| Ok(take(api, step)?)))
    }

    fn mark(&mut self) -> Result<Arc<dyn Marker>> {
        Ok(self.record(false)?)
    }

    fn hold_until(&mut self, marker: &Arc<dyn Marker>) -> Result<()> {
        let (stream, event) = (self.handle.0, own::<Event>(&**marker).handle.0);
        // SAFETY: the event is recorded.
        Ok(self
            .context
            .with(|api| unsafe { api.cuStreamWaitEvent(stream, event, CU_EVENT_WAIT_DEFAULT) })?)
    }

    fn stamp(&mut self) -> Result<Arc<dyn Stamp>> {
        Ok(self.record(true)?)
    }

    fn raw(&self) -> u64 {
        self.handle.0.expose_provenance() as u64
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if !self.is_borrowed {
            // SAFETY: the stream is ours, and is not used again.
            self.context.destroy(|api| unsafe { api.cuStreamDestroy_v2(self.handle.0) })
        }
    }
}

/// An event that has been recorded.
struct Event {
    handle: Handle,
    keeps_time: bool,
    context: Arc<Context>,
}

impl Marker for Event {
    fn is_reached(&self) -> Result<bool> {
        // SAFETY: the event is recorded.
        match self.context.with(|api| unsafe { api.cuEventQuery(self.handle.0) }) {
            Err(error) if error.code == CUDA_ERROR_NOT_READY => Ok(false),
            outcome => Ok(outcome.map(|()| true)?),
        }
    }

    fn wait(&self) -> Result<()> {
        // SAFETY: the event is recorded.
        Ok(self.context.with(|api| unsafe { api.cuEventSynchronize(self.handle.0) })?)
    }
}

impl Stamp for Event {
    fn since(&self, start: &dyn Stamp) -> Result<Duration> {
        let (start, mut milliseconds) = (own::<Self>(start).handle.0, 0.0);
        // SAFETY: both events are recorded, and keep time.
        self.context.with(|api| unsafe {
            api.cuEventElapsedTime(&mut milliseconds, start, self.handle.0)
        })?;
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).unwrap_or_default())
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        lock(&self.context.spare_events[usize::from(self.keeps_time)]).push(self.handle);
    }
}
