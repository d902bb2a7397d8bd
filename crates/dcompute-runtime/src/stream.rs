//! Queues of work that may overlap.

use crate::command::Command;
use crate::engine::Queue;
use crate::graph::Recording;
use crate::resource::Use;
use crate::scheduler::{Goal, Mode, blocking};
use crate::timeline::{MAIN_STREAM, Point, StreamId};
use crate::{Buffer, Device, Error, Event, Result, Slice, lock};
use bytemuck::{AnyBitPattern, Pod};
use std::fmt;
use std::sync::{Arc, Mutex};

/// An ordered queue of work on a device. [`Launch::stream`](crate::Launch::stream) puts a launch in
/// it. A clone is the same stream.
///
/// Different streams run at the same time, as far as the device has queues for them. Where two streams
/// use one buffer and either writes it, the later waits for the earlier by itself.
#[derive(Clone)]
pub struct Stream(Arc<Lease>);

struct Lease {
    device: Device,
    kind: Kind,
}

pub(crate) enum Kind {
    Live(StreamId),
    /// Another library's queue stands in for the stream's own, which is kept here.
    Borrowed(StreamId, Mutex<Box<dyn Queue>>),
    Recording(Recording),
}

impl Drop for Lease {
    fn drop(&mut self) {
        let scheduler = self.device.scheduler();
        match &self.kind {
            Kind::Live(MAIN_STREAM) | Kind::Recording(_) => {}
            Kind::Live(id) => scheduler.return_stream(*id),
            Kind::Borrowed(id, own) => {
                // It fails only if the device is lost, which every later call reports.
                let _ = scheduler.swap_queue(*id, &mut lock(own));
                scheduler.return_stream(*id);
            }
        }
    }
}

/// Where commands go.
#[derive(Clone, Copy)]
pub(crate) enum Target<'a> {
    Stream(StreamId),
    Graph(&'a Recording),
}

impl Device {
    /// The stream for all work that names none.
    pub fn main_stream(&self) -> Stream {
        Stream::new(self, Kind::Live(MAIN_STREAM))
    }

    /// Another stream.
    pub fn new_stream(&self) -> Result<Stream> {
        Ok(Stream::new(self, Kind::Live(self.scheduler().take_stream()?)))
    }

    /// Where work that names no stream goes. `what` is that work, as in "a fill".
    #[inline]
    pub(crate) fn main_target(&self, what: &str) -> Result<Target<'static>> {
        self.check_not_recording(what).map(|()| Target::Stream(MAIN_STREAM))
    }

    /// Gives the point after the commands, unless they are only recorded.
    ///
    /// # Safety
    /// The commands must be valid, and `uses` must name every resource that they touch.
    #[inline]
    pub(crate) unsafe fn submit<'a>(
        &self,
        target: Target,
        commands: &[Command],
        uses: impl Iterator<Item = Use<'a>> + Clone,
    ) -> Result<Option<Point>> {
        match target {
            Target::Stream(stream) => {
                let uses = uses.map(|(resource, access)| (resource.usage, access));
                // SAFETY: the caller's promise.
                unsafe { self.scheduler().submit(stream, commands, uses).map(Some) }
            }
            Target::Graph(recording) => {
                recording.add(commands, &Vec::from_iter(uses)).map(|()| None)
            }
        }
    }
}

impl Stream {
    pub(crate) fn new(device: &Device, kind: Kind) -> Self {
        Self(Arc::new(Lease { device: device.clone(), kind }))
    }

    /// The device that runs it.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// Where its work goes, whichever thread asks.
    pub(crate) fn own_target(&self) -> Target<'_> {
        match &self.0.kind {
            Kind::Live(id) | Kind::Borrowed(id, _) => Target::Stream(*id),
            Kind::Recording(recording) => Target::Graph(recording),
        }
    }

    /// Where `what` goes, unless this thread is recording and this is another stream.
    pub(crate) fn target(&self, what: &str) -> Result<Target<'_>> {
        match self.own_target() {
            live @ Target::Stream(_) => self.device().check_not_recording(what).map(|()| live),
            graph => Ok(graph),
        }
    }

    /// Its number, for something that no graph can hold.
    fn live_id(&self, what: &str) -> Result<StreamId> {
        match self.target(what)? {
            Target::Stream(id) => Ok(id),
            Target::Graph(_) => {
                Err(Error::invalid(format!("{what} cannot be recorded in a graph")))
            }
        }
    }

    /// Waits for this stream's work. If a kernel in any stream has panicked, it returns that error.
    pub fn synchronize(&self) -> Result<()> {
        let goal = Goal::Stream(self.live_id("a wait")?);
        blocking(self.device().scheduler().settle(goal, Mode::Blocking))
    }

    /// Marks the point after all work so far.
    pub fn record(&self) -> Result<Event> {
        let checkpoint = self.device().scheduler().checkpoint(self.live_id("an event")?)?;
        Ok(Event::new(self.device(), checkpoint))
    }

    /// Makes this stream's later work wait for `event`. The host does not wait.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        let point = event.point_on(self.device())?;
        self.device().scheduler().order(point, self.live_id("a wait for an event")?)
    }

    /// [`Device::zeros`], in this stream. So it waits for no work of the main stream, and can take the
    /// memory of a buffer that this stream is still using.
    pub fn zeros<T: AnyBitPattern>(&self, length: usize) -> Result<Buffer<T>> {
        Buffer::zeros(self.device(), self.target("a new buffer")?, length)
    }

    /// [`Device::upload`], in this stream.
    pub fn upload<T: AnyBitPattern>(&self, values: &[T]) -> Result<Buffer<T>> {
        Buffer::upload(self.device(), self.target("a new buffer")?, values)
    }

    /// Queues a write of `values`, which must be as many as the elements. It has copied them when it returns.
    pub fn write<T: AnyBitPattern>(&self, target: &mut Slice<T>, values: &[T]) -> Result<()> {
        self.device().check_owns("the buffer to write", target.device()).map_err(Error::invalid)?;
        target.write_in(self.target("a write")?, values)
    }

    /// [`Slice::copy_from`], in this stream. Either side may be a [`HostBuffer`](crate::HostBuffer).
    pub fn copy<T: AnyBitPattern>(&self, source: &Slice<T>, target: &mut Slice<T>) -> Result<()> {
        self.device()
            .check_owns("the target of the copy", target.device())
            .map_err(Error::invalid)?;
        target.copy_in(self.target("a copy")?, source)
    }

    /// [`Slice::fill`], in this stream.
    pub fn fill<T: Pod>(&self, target: &mut Slice<T>, value: T) -> Result<()> {
        self.device().check_owns("the buffer to fill", target.device()).map_err(Error::invalid)?;
        target.fill_in(self.target("a fill")?, value)
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.own_target() {
            Target::Stream(id) => write!(f, "stream {id} of {:?}", self.device()),
            Target::Graph(_) => write!(f, "a recording stream of {:?}", self.device()),
        }
    }
}
