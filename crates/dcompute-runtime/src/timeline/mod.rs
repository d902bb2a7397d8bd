//! Numbers each submission, and keeps the streams that share a resource in order.
//!
//! All streams of a device draw their numbers from one counter. A [`Point`] is a stream and such a number.
//! Each resource remembers the point of its last write, and of each stream's last read since. Before a
//! command uses the resource, its stream is made to wait for the points that it would race with.
//!
//! A driver tells only whether a *marker* has been reached, and markers cost time. So one is placed only when
//! someone asks about a point, or after a long run of commands. It stands for all earlier points of its stream.
//!
//! Nothing here waits. The scheduler takes a marker out, and waits for it with the lock released.

pub mod failures;
mod streams;

use crate::command::{Command, Label, Origin};
use crate::engine::Queue;
use crate::{Error, Result, profile::Profiler};
use failures::{Doubts, Epoch, HostThread, Launchers};
use rustc_hash::FxHashMap;
use std::sync::Arc;
pub use streams::{Milestone, StreamState};

/// An index into [`Timeline::streams`]. Streams are never destroyed, as resources remember their points.
pub type StreamId = usize;

/// The stream for all work that names none.
pub const MAIN_STREAM: StreamId = 0;
/// The stream in which the runtime copies what is already finished, so as not to wait behind kernels.
pub const TRANSFER_STREAM: StreamId = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Point {
    pub stream: StreamId,
    pub number: u64,
}

/// Adds `point` to a list that has only the latest point of each stream.
#[inline]
pub fn keep_latest(points: &mut Vec<Point>, point: Point) {
    match &mut points[..] {
        [first, ..] if first.stream == point.stream => {
            first.number = first.number.max(point.number)
        }
        _ => keep_among_others(points, point),
    }
}

#[inline(never)]
fn keep_among_others(points: &mut Vec<Point>, point: Point) {
    match points.iter_mut().find(|known| known.stream == point.stream) {
        Some(known) => known.number = known.number.max(point.number),
        None => points.push(point),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    /// It may read too, and may leave parts as they are.
    Write,
    /// It replaces all of the resource.
    Overwrite,
}

/// An index into [`Timeline::usages`].
pub type UsageId = usize;

/// What has been done to one resource.
#[derive(Default)]
pub struct Usage {
    pub write: Option<Point>,
    /// Each stream's last read since that write.
    pub reads: Vec<Point>,
    pub doubts: Doubts,
}

impl Usage {
    #[inline]
    fn has_users_outside(&self, stream: StreamId) -> bool {
        match self.reads[..] {
            _ if self.write.is_some_and(|write| write.stream != stream) => true,
            [] => false,
            [read] => read.stream != stream,
            _ => true,
        }
    }
}

pub struct Timeline {
    pub streams: Vec<StreamState>,
    pub usages: Vec<Usage>,
    spare_usages: Vec<UsageId>,
    /// The number of the last submission.
    pub last: u64,
    /// The last user of each address that a command needs [for itself](Command::exclusive).
    exclusive: FxHashMap<u64, Point>,
    pub epoch: Arc<Epoch>,
    pub launchers: Launchers,
    /// Once the device is lost, every call gives this.
    lost: Option<Error>,
    pub profiler: Option<Profiler>,
}

impl Timeline {
    pub fn new(queues: [Box<dyn Queue>; 2], epoch: Arc<Epoch>, profiler: Option<Profiler>) -> Self {
        Self {
            streams: queues.map(StreamState::new).into(),
            usages: Vec::new(),
            spare_usages: Vec::new(),
            last: 0,
            exclusive: FxHashMap::default(),
            epoch,
            launchers: Launchers::default(),
            lost: None,
            profiler,
        }
    }

    #[inline]
    pub fn check_health(&self) -> Result<()> {
        self.lost.as_ref().map_or(Ok(()), |error| Err(error.clone()))
    }

    /// Passes a driver's answer on, and remembers it if the device is lost.
    pub fn heed<T>(&mut self, outcome: Result<T>) -> Result<T> {
        if let Err(error @ Error::DeviceLost { .. }) = &outcome {
            self.lost.get_or_insert_with(|| error.clone());
        }
        outcome
    }

    /// Begins to track a resource, whose memory an earlier owner's work may use up to `pending`.
    pub fn track(&mut self, pending: &[Point]) -> UsageId {
        let id = self.spare_usages.pop().unwrap_or_else(|| {
            self.usages.push(Usage::default());
            self.usages.len() - 1
        });
        self.usages[id].reads.extend(pending);
        id
    }

    /// Stops tracking a resource, and gives the points after which nothing uses it.
    ///
    /// Those are the present ends of its streams and of all lent streams, since a kernel or another
    /// library may reach a buffer by its address alone.
    pub fn release(&mut self, id: UsageId) -> Vec<Point> {
        let Usage { write, reads, doubts } = &mut self.usages[id];
        let mut ends = Vec::new();
        for Point { stream, .. } in write.take().into_iter().chain(reads.drain(..)) {
            keep_latest(&mut ends, Point { stream, number: self.streams[stream].last });
        }
        doubts.clear();
        self.spare_usages.push(id);
        self.add_lent_streams(&mut ends);
        ends.retain(|&end| !self.is_finished(end));
        ends
    }

    /// Queues `commands`, with nothing between them, after all work that their `uses` would race with.
    ///
    /// # Safety
    /// The commands must be valid, and `uses` must name every resource that they touch.
    pub unsafe fn submit(
        &mut self,
        stream: StreamId,
        commands: &[Command],
        uses: impl Iterator<Item = (UsageId, Access)> + Clone,
    ) -> Result<Point> {
        self.check_health()?;
        let (thread, mut inherited) = (HostThread::current(), Doubts::default());
        let may_fail = commands.iter().any(Command::may_fail);
        for (id, access) in uses.clone() {
            let usage = &self.usages[id];
            if access != Access::Overwrite {
                // A launch's own doubt covers the earlier ones of its epoch: if those fail, it is skipped.
                inherited.inherit(&usage.doubts, may_fail.then_some(&self.epoch), thread);
            }
            if usage.has_users_outside(stream) {
                self.order_after_users(stream, id, access)?;
            }
        }
        // SAFETY: the caller's promise.
        let outcome = commands.iter().try_for_each(|command| unsafe { self.run(stream, command) });
        // Even after an error some commands may be queued.
        let point = Point { stream, number: self.streams[stream].last };
        self.note_uses(point, may_fail, uses, &inherited, thread);
        if outcome.is_err() {
            self.heed(outcome)?;
        }
        if self.streams[stream].needs_marker() {
            self.milestone(point)?;
        }
        Ok(point)
    }

    #[inline(never)]
    fn order_after_users(&mut self, stream: StreamId, id: UsageId, access: Access) -> Result<()> {
        self.usages[id].write.map_or(Ok(()), |write| self.order(write, stream))?;
        let rivals = if access == Access::Read { 0 } else { self.usages[id].reads.len() };
        (0..rivals).try_for_each(|index| self.order(self.usages[id].reads[index], stream))
    }

    #[inline(always)]
    unsafe fn run(&mut self, stream: StreamId, command: &Command) -> Result<()> {
        let point = match command.exclusive() {
            [] => self.advance(stream),
            addresses => self.advance_exclusively(stream, addresses)?,
        };
        let label = Label::of_submission(stream, point.number);
        let (origin, queue) =
            (Origin { mailbox: &self.epoch.mailbox, label }, &mut *self.streams[stream].queue);
        // SAFETY: the promise of `submit`'s caller.
        unsafe {
            match &mut self.profiler {
                None => queue.run(command, origin),
                Some(profiler) => profiler.run(queue, command, origin, point),
            }
        }
    }

    /// Gives the next number to `stream`, once that waits for the last users of `addresses`.
    #[inline(never)]
    fn advance_exclusively(&mut self, stream: StreamId, addresses: &[u64]) -> Result<Point> {
        for address in addresses {
            self.exclusive.get(address).copied().map_or(Ok(()), |user| self.order(user, stream))?;
        }
        let point = self.advance(stream);
        for &address in addresses {
            if self.exclusive.insert(address, point).is_none() {
                self.exclusive.retain(|_, user| user.number > self.streams[user.stream].finished);
            }
        }
        Ok(point)
    }

    #[inline]
    fn note_uses(
        &mut self,
        point: Point,
        may_fail: bool,
        uses: impl Iterator<Item = (UsageId, Access)>,
        inherited: &Doubts,
        thread: HostThread,
    ) {
        for (id, access) in uses {
            let Usage { write, reads, doubts } = &mut self.usages[id];
            match access {
                Access::Read => {
                    keep_latest(reads, point);
                    continue;
                }
                Access::Write => doubts.dismiss_known(thread),
                Access::Overwrite => doubts.clear(),
            }
            *write = Some(point);
            reads.clear();
            doubts.inherit(inherited, None, thread);
            if may_fail {
                doubts.add(&self.epoch, point, thread);
            }
        }
        if may_fail {
            self.streams[point.stream].last_launch = point.number;
            self.launchers.of(thread).add(&self.epoch, point, thread);
        }
    }
}
