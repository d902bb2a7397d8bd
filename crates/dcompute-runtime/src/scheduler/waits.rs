//! Waits for work, and finds out whether it succeeded.
//!
//! A *check* is a command that copies the report's status to the host. If the status is clear, all launches
//! before the check have succeeded. Where only one stream has work to wait for, the check and the data
//! that the host wants go behind that work, so that a read is one round trip.

use super::{Mode, Scheduler, State, blocking};
use crate::command::{Command, FETCHED_BYTES, Part, Reports, Route, STATUS_BYTES, Transfer};
use crate::engine::{Bytes, GRANULE, Placement, Stamp};
use crate::gpu::report;
use crate::pool::{SLOT_BYTES, Scratch};
use crate::timeline::failures::{Doubts, Epoch, Failure, HostThread};
use crate::timeline::{
    Access, Milestone, Point, StreamId, TRANSFER_STREAM, Timeline, UsageId, keep_latest,
};
use crate::{Error, Result, lock};
use dcompute_abi::report::{OUTPUT_BYTES, Report, Status};
use std::sync::{Arc, Weak};

/// What the host waits for.
#[derive(Clone, Copy)]
pub enum Goal {
    Device,
    Stream(StreamId),
    /// The work that an access to a resource would race with.
    Resource(UsageId, Access),
    /// All work that uses a resource, and all that this thread has launched. So a program with one thread
    /// hears of every panic at its next read.
    ResourceAndOwnWork(UsageId),
}

impl Goal {
    fn usage(self) -> Option<UsageId> {
        match self {
            Self::Resource(id, _) | Self::ResourceAndOwnWork(id) => Some(id),
            Self::Device | Self::Stream(_) => None,
        }
    }

    fn points(self, timeline: &mut Timeline) -> Vec<Point> {
        let mut points = Vec::new();
        match self {
            Self::Device => {
                points.extend((0..timeline.streams.len()).map(|id| timeline.end_of(id)))
            }
            Self::Stream(id) => points.push(timeline.end_of(id)),
            Self::Resource(id, Access::Read) => points.extend(timeline.usages[id].write),
            Self::Resource(id, _) | Self::ResourceAndOwnWork(id) => {
                let usage = &timeline.usages[id];
                usage.write.iter().chain(&usage.reads).for_each(|&it| keep_latest(&mut points, it));
            }
        }
        if let Self::ResourceAndOwnWork(_) = self {
            let own = &timeline.launchers.of(HostThread::current()).0;
            own.iter().for_each(|doubt| keep_latest(&mut points, doubt.point));
            timeline.add_lent_streams(&mut points);
        }
        points
    }
}

pub struct Check {
    slot: Scratch,
    epoch: Arc<Epoch>,
    /// The points that are passed before it runs.
    follows: Vec<Point>,
}

impl Check {
    /// # Safety
    /// It must have run.
    unsafe fn is_clear(&self) -> bool {
        // SAFETY: it has written a status at the start of its slot.
        report::is_clear(unsafe { &*self.slot.range(0, STATUS_BYTES).cast::<Status>() })
    }
}

/// All that it takes to finish a wait.
pub struct Wait {
    milestone: Option<Milestone>,
    check: Option<Arc<Check>>,
    doubts: Doubts,
}

/// What an event is made of.
pub struct Checkpoint {
    pub point: Point,
    pub stamp: Result<Arc<dyn Stamp>>,
    wait: Wait,
}

impl Checkpoint {
    pub fn is_reached(&self) -> Result<bool> {
        self.wait.milestone.as_ref().map_or(Ok(true), |it| it.marker.is_reached())
    }
}

/// An epoch that has ended.
pub struct Retired {
    epoch: Arc<Epoch>,
    /// Keeps the report's memory until the last reader is done.
    _report: Option<Arc<Scratch>>,
    /// Where each stream stood, and up to which number it was verified.
    ends: Vec<Point>,
    verified: Vec<u64>,
}

/// Bytes that the host wants along with a wait.
struct Request {
    address: u64,
    size: usize,
    /// Where they go, unless they fit beside the status.
    staging: Option<Scratch>,
}

fn has_unverified(timeline: &Timeline) -> bool {
    timeline.streams.iter().any(|stream| stream.last_launch > stream.verified)
}

/// The stream in which a check would follow all `points`, and nothing that it need not wait for.
fn stream_behind(timeline: &Timeline, points: &[Point]) -> Option<StreamId> {
    let mut unfinished = points.iter().filter(|&&point| !timeline.is_finished(point));
    let Some(only) = unfinished.next() else { return Some(TRANSFER_STREAM) };
    let stream = &timeline.streams[only.stream];
    let has_earlier_marker =
        stream.milestone_after(only.number).is_some_and(|it| it.point.number < stream.last);
    (unfinished.next().is_none() && !has_earlier_marker).then_some(only.stream)
}

impl State {
    pub(super) fn begin_epoch(&mut self, report: Scratch) {
        self.timeline.epoch = Epoch::new(self.timeline.epoch.number + 1, report.allocation.address);
        self.timeline.streams.iter_mut().for_each(|stream| stream.verified = stream.last);
        self.report = Some(Arc::new(report));
    }

    /// Queues a check, with a copy of `size` bytes from `address` to the rest of its slot.
    ///
    /// # Safety
    /// The bytes must lie in the resource `usage`, and be no more than [`FETCHED_BYTES`].
    unsafe fn check(
        &mut self,
        stream: StreamId,
        mut slot: Scratch,
        source: Option<(UsageId, u64, usize)>,
        doubts: &Doubts,
    ) -> Result<Arc<Check>> {
        let (timeline, status) = (&mut self.timeline, slot.allocation.address);
        let to = status + STATUS_BYTES as u64;
        let data =
            source.map_or_else(Transfer::default, |(_, from, size)| Transfer { from, to, size });
        let uses = source.into_iter().map(|(usage, ..)| (usage, Access::Read));
        // SAFETY: the caller's promise, and the slot has room for the status and the bytes.
        let point = unsafe { timeline.submit(stream, &[Command::Fetch { status, data }], uses)? };
        slot.pending = Some(point);
        let streams = timeline.streams.iter().enumerate();
        let mut follows =
            Vec::from_iter(streams.map(|(stream, it)| Point { stream, number: it.finished }));
        for point in doubts.0.iter().map(|doubt| doubt.point).chain([point]) {
            follows[point.stream].number = follows[point.stream].number.max(point.number);
        }
        Ok(Arc::new(Check { slot, epoch: timeline.epoch.clone(), follows }))
    }

    /// The doubts of a resource, less those that are already laid to rest.
    fn doubts_of(&self, usage: Option<UsageId>) -> Doubts {
        let timeline = &self.timeline;
        let all = usage.iter().flat_map(|&id| &timeline.usages[id].doubts.0);
        Doubts(Vec::from_iter(
            all.filter(|doubt| {
                !Arc::ptr_eq(&doubt.epoch, &timeline.epoch)
                    || doubt.point.number > timeline.streams[doubt.point.stream].verified
            })
            .cloned(),
        ))
    }

    /// The first failure that the current thread must be given.
    fn verdict(&mut self, doubts: &Doubts, usage: Option<UsageId>, mode: Mode) -> Result<()> {
        let thread = HostThread::current();
        for doubt in &doubts.0 {
            let Some(failure) = doubt.failure() else { continue };
            if let Some(id) = usage {
                let held = self.timeline.usages[id].doubts.0.iter_mut();
                held.filter(|it| Arc::ptr_eq(&it.epoch, &doubt.epoch))
                    .for_each(|it| it.is_delivered = true);
            }
            // Tasks share threads, so it may have been another task that this thread was told in.
            let is_new_here = mode == Mode::Async && usage.is_some() && !doubt.is_delivered;
            if failure.tell(thread) || is_new_here {
                return Err(failure.error.clone());
            }
        }
        // Nor need a task answer for what others have launched on its thread.
        if mode == Mode::Blocking {
            let own = self.timeline.launchers.of(thread);
            own.dismiss_known(thread);
            if let Some(failure) = own.0.iter().find_map(|doubt| doubt.failure()) {
                failure.tell(thread);
                return Err(failure.error.clone());
            }
        }
        self.claim(thread).map_or(Ok(()), Err)
    }

    /// An error that no thread has been given.
    fn claim(&mut self, thread: HostThread) -> Option<Error> {
        std::iter::from_fn(|| self.unclaimed.pop_front()).find_map(|epoch| {
            let failure = epoch.failure().filter(|failure| failure.is_unclaimed())?;
            failure.tell(thread);
            Some(failure.error.clone())
        })
    }
}

impl Scheduler {
    /// Waits for `goal`, prints what kernels have printed, and gives any failure that the caller must know of.
    pub async fn settle(&self, goal: Goal, mode: Mode) -> Result<()> {
        // SAFETY: it asks for no bytes.
        let wait = unsafe { self.plan(goal, None, mode).await? };
        self.conclude(&wait, goal, mode).await
    }

    /// As [`Self::settle`], and on success fills `to` from `address`, in the same round trip.
    ///
    /// # Safety
    /// The goal must be a resource that holds those bytes.
    pub(super) async unsafe fn settle_and_read(
        &self,
        goal: Goal,
        address: u64,
        to: &mut Bytes,
        mode: Mode,
    ) -> Result<()> {
        let size = to.len();
        let staging = (size > FETCHED_BYTES).then(|| self.staging(size)).transpose()?;
        let mut request = Request { address, size, staging };
        // SAFETY: the caller's promise.
        let wait = unsafe { self.plan(goal, Some(&mut request), mode).await? };
        self.conclude(&wait, goal, mode).await?;
        let bytes = match (&request.staging, &wait.check) {
            (Some(staging), _) => staging.range(0, size),
            (None, check) => {
                check.as_ref().expect("it has the bytes").slot.range(STATUS_BYTES, size)
            }
        };
        // SAFETY: the copy to there has ended.
        to.copy_from_slice(unsafe { &*bytes });
        Ok(())
    }

    async unsafe fn plan(
        &self,
        goal: Goal,
        mut request: Option<&mut Request>,
        mode: Mode,
    ) -> Result<Wait> {
        let (slot, mut points) = (self.staging(SLOT_BYTES)?, None);
        let (mut state, stream) = loop {
            {
                let mut state = self.lock();
                let points = points.get_or_insert_with(|| goal.points(&mut state.timeline));
                if let Some(stream) = stream_behind(&state.timeline, points) {
                    break (state, stream);
                }
            }
            self.reach_all(points.as_deref().unwrap_or_default(), mode).await?;
        };
        let (doubts, mut source) = (state.doubts_of(goal.usage()), None);
        let timeline = &mut state.timeline;
        // Another thread may have replayed a graph meanwhile, and the check must follow each doubt.
        let write = goal.usage().and_then(|id| timeline.usages[id].write);
        write.map_or(Ok(()), |write| timeline.order(write, stream))?;
        let is_unfinished = |point: &Point| !timeline.is_finished(*point);
        let mut end = points.into_iter().flatten().find(is_unfinished);
        match request.as_mut().zip(goal.usage()) {
            Some((Request { address, size, staging: Some(staging) }, usage)) => {
                let copy = Transfer { from: *address, to: staging.allocation.address, size: *size };
                let (copy, uses) =
                    (Command::Copy(copy, Route::ToHost(Part::First)), [(usage, Access::Read)]);
                // SAFETY: the promise of `settle_and_read`'s caller.
                staging.pending =
                    Some(unsafe { timeline.submit(stream, &[copy], uses.into_iter())? });
                end = staging.pending;
            }
            Some((request, usage)) => source = Some((usage, request.address, request.size)),
            None => {}
        }
        let check = match source.is_some() || has_unverified(timeline) {
            // SAFETY: the promise of `settle_and_read`'s caller, which has staging memory for a longer copy.
            true => Some(unsafe { state.check(stream, slot, source, &doubts)? }),
            false => None,
        };
        let end = check.as_ref().map_or(end, |check| check.slot.pending);
        let milestone = end.map(|end| state.timeline.milestone(end)).transpose()?;
        Ok(Wait { milestone, check, doubts })
    }

    /// Marks the end of `stream`, with a check of its own, so that a wait for it never waits for later work.
    pub fn checkpoint(&self, stream: StreamId) -> Result<Checkpoint> {
        let slot = self.staging(SLOT_BYTES)?;
        let mut state = self.lock_with_room(stream)?;
        let State { timeline, last_checks, .. } = &mut *state;
        let (last, epoch) = (timeline.end_of(stream), timeline.epoch.clone());
        let (stamp, mut doubts) = (timeline.streams[stream].queue.stamp(), Doubts::default());
        let launch = Point { stream, number: timeline.streams[stream].last_launch };
        if launch.number > timeline.streams[stream].verified {
            doubts.add(&epoch, launch, HostThread::current());
        }
        // The event before may have checked the same work. A second check would lengthen the time from here on.
        let (earlier, mut point) =
            (last_checks.get(&stream).and_then(Weak::upgrade), timeline.advance(stream));
        let is_current =
            |it: &Arc<Check>| it.slot.pending == Some(last) && Arc::ptr_eq(&it.epoch, &epoch);
        let mut check = earlier.filter(is_current);
        if check.is_none() && has_unverified(timeline) {
            // SAFETY: it asks for no bytes.
            let new = check.insert(unsafe { state.check(stream, slot, None, &doubts)? });
            state.last_checks.insert(stream, Arc::downgrade(new));
            point = state.timeline.end_of(stream);
        }
        let milestone = Some(state.timeline.milestone(point)?);
        Ok(Checkpoint { point, stamp, wait: Wait { milestone, check, doubts } })
    }

    pub async fn settle_at(&self, checkpoint: &Checkpoint, mode: Mode) -> Result<()> {
        self.conclude(&checkpoint.wait, Goal::Stream(checkpoint.point.stream), mode).await
    }

    async fn conclude(&self, wait: &Wait, goal: Goal, mode: Mode) -> Result<()> {
        if let Some(milestone) = &wait.milestone {
            self.reach(milestone, mode).await?;
        }
        let (mut doubts, mut needed) = (wait.doubts.clone(), 0);
        match &wait.check {
            // SAFETY: the milestone follows the check.
            Some(check) if unsafe { check.is_clear() } => {
                doubts.0.retain(|doubt| !Arc::ptr_eq(&doubt.epoch, &check.epoch));
                let timeline = &mut self.lock().timeline;
                for point in
                    check.follows.iter().filter(|_| Arc::ptr_eq(&check.epoch, &timeline.epoch))
                {
                    let stream = &mut timeline.streams[point.stream];
                    stream.verified = stream.verified.max(point.number);
                }
            }
            Some(check) => {
                Box::pin(self.retire(&check.epoch, mode)).await?;
                needed = check.epoch.number;
            }
            None => {}
        }
        while let Some(oldest) = self.next_to_resolve(needed, &doubts, goal, mode) {
            Box::pin(self.resolve(&oldest, mode)).await?;
        }
        self.tidy();
        self.lock().verdict(&doubts, goal.usage(), mode)
    }

    /// The oldest unresolved epoch, if the wait needs its outcome or that of a later one.
    fn next_to_resolve(
        &self,
        needed: u64,
        doubts: &Doubts,
        goal: Goal,
        mode: Mode,
    ) -> Option<Arc<Retired>> {
        let State { timeline, retired, .. } = &mut *self.lock();
        let (oldest, current) = (retired.front()?, timeline.epoch.number);
        let own = (mode == Mode::Blocking).then(|| &timeline.launchers.of(HostThread::current()).0);
        let mut epochs = doubts.0.iter().chain(own.into_iter().flatten()).map(|it| it.epoch.number);
        let is_needed = needed >= oldest.epoch.number
            || epochs.any(|number| (oldest.epoch.number..current).contains(&number))
            || matches!(goal, Goal::Device | Goal::Stream(_));
        is_needed.then(|| oldest.clone())
    }

    /// A report that is all zeros.
    pub(super) async fn new_report(&self, mode: Mode) -> Result<Scratch> {
        let size = size_of::<Report>().next_multiple_of(GRANULE);
        let mut report = Scratch::new(self.allocate(size, Placement::Device, None)?, &self.pool);
        if !report.allocation.is_zeroed {
            let clear =
                Command::Fill { address: report.allocation.address, words: size / 4, word: 0 };
            // SAFETY: the block is this large, and nothing else uses it.
            report.pending = Some(unsafe { self.submit_unprofiled(clear)? });
            self.reach_all(report.pending.as_slice(), mode).await?;
        }
        Ok(report)
    }

    unsafe fn submit_unprofiled(&self, command: Command) -> Result<Point> {
        let timeline = &mut self.lock().timeline;
        let profiler = timeline.profiler.take();
        // SAFETY: the caller promises a valid command that touches no resource.
        let point = unsafe { timeline.submit(TRANSFER_STREAM, &[command], std::iter::empty()) };
        timeline.profiler = profiler;
        point
    }

    /// Ends `epoch`, unless another thread has.
    async fn retire(&self, epoch: &Arc<Epoch>, mode: Mode) -> Result<()> {
        if !Arc::ptr_eq(epoch, &self.lock().timeline.epoch) {
            return Ok(());
        }
        let report = self.new_report(mode).await?;
        let mut state = self.lock();
        if Arc::ptr_eq(epoch, &state.timeline.epoch) {
            let streams = state.timeline.streams.iter();
            let verified = streams.clone().map(|stream| stream.verified).collect();
            let ends = Vec::from_iter(
                streams.enumerate().map(|(stream, it)| Point { stream, number: it.last }),
            );
            // Placed now, the markers stand before the next epoch's work.
            ends.iter().try_for_each(|&end| state.timeline.poll(end).map(drop))?;
            let retired =
                Retired { epoch: epoch.clone(), _report: state.report.take(), ends, verified };
            state.retired.push_back(Arc::new(retired));
            state.begin_epoch(report);
        }
        Ok(())
    }

    /// Waits for the work of the oldest retired epoch, and reads its mailbox. Several threads may do so at
    /// once; the first to finish prints.
    async fn resolve(&self, retired: &Arc<Retired>, mode: Mode) -> Result<()> {
        self.reach_all(&retired.ends, mode).await?;
        let mailbox = &retired.epoch.mailbox;
        let Reports { failure, output, lost_lines } = match self.engine.gpu() {
            None => lock(&mailbox.native).clone(),
            Some(gpu) => {
                let mut bytes = Vec::new();
                while let Some(missing) = report::missing_bytes(&bytes) {
                    let address = mailbox.address + bytes.len() as u64;
                    // SAFETY: the report has those bytes, and `retired` keeps it.
                    bytes.extend(unsafe { self.read_internal(address, missing, mode).await? });
                }
                gpu.read_report(&bytes)
            }
        };
        {
            let mut state = self.lock();
            if state.retired.pop_front_if(|oldest| Arc::ptr_eq(oldest, retired)).is_none() {
                return Ok(());
            }
            let failure = failure.map(|(error, label)| {
                let mut verified = retired.verified.clone();
                // What came before the failed launch in its own stream ran while the mailbox was clear.
                if let Some((stream, number)) = label.submission(state.timeline.last) {
                    verified.get_mut(stream).into_iter().for_each(|it| *it = number - 1);
                }
                Failure::new(error, verified)
            });
            state.unclaimed.retain(|epoch| epoch.failure().is_some_and(Failure::is_unclaimed));
            state.unclaimed.extend(failure.is_some().then(|| retired.epoch.clone()));
            let _ = retired.epoch.outcome.set(failure);
        }
        if !output.is_empty() {
            print!("{}", String::from_utf8_lossy(&output));
        }
        if lost_lines > 0 {
            eprintln!(
                "warning: {lost_lines} lines that kernels printed were lost; at most {OUTPUT_BYTES} bytes are kept between two waits"
            );
        }
        Ok(())
    }

    /// Waits for all work, and gives a kernel's failure that no thread has been given.
    pub(super) fn last_words(&self) -> Option<Error> {
        self.lock().timeline.launchers = Default::default();
        let outcome = blocking(self.settle(Goal::Device, Mode::Blocking));
        // Even with no memory for a check, the work must end before its buffers are freed.
        let ends = Goal::Device.points(&mut self.lock().timeline);
        let _ = blocking(self.reach_all(&ends, Mode::Blocking));
        outcome.err().filter(|error| matches!(error, Error::Panic(_) | Error::Sanitizer { .. }))
    }
}
