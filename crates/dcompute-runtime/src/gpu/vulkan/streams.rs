//! One ordered stream of commands. They go out in batches, since a submit costs as much as dozens of launches.
//!
//! A batch is submitted when it is full, when someone asks for a marker, or when it holds a long command and
//! the device has nothing else. Otherwise the scheduler's courier soon asks for a marker.

use super::commands::{Guess, List, Source};
use super::durations::{BATCH, Nanoseconds, OVERRUN};
use super::signals::{Semaphore, Signal, Timestamp};
use super::{failure, graphs::Instance, heap::Heap, pipelines::Pipeline};
use crate::command::{Command, Origin};
use crate::engine::{Marker, Opaque, Queue, Stamp, own};
use crate::gpu::{Step, steps};
use crate::{Error, Result, lock};
use ash::vk;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Instant;

/// A command that takes this long hides the cost of a submit.
const LONG: Nanoseconds = 50_000;

struct Batch {
    list: List,
    begun: Instant,
    /// The sum of its commands' guesses.
    time: Nanoseconds,
    dispatches: usize,
    /// Whether the batch before it may have overrun, which makes this one worth timing.
    is_suspect: bool,
    /// What its time is wanted for, and the stamps around that.
    timing: Option<(Lesson, Vec<Arc<Timestamp>>)>,
}

enum Lesson {
    /// The guess of this pipeline and key.
    Guess(Arc<Opaque>, u32),
    /// Whether the guesses for many dispatches have held.
    Overrun,
}

pub struct Stream {
    open: Option<Batch>,
    /// What the next submit waits for.
    awaited: Vec<Signal>,
    /// The last one has the semaphore's count `submitted`.
    in_flight: VecDeque<Batch>,
    submitted: u64,
    semaphore: Arc<Semaphore>,
    spare_lists: Vec<vk::CommandBuffer>,
    /// Once a submit has failed, its commands are missing, and nothing may run after them.
    broken: Option<Error>,
    queue: &'static Mutex<u64>,
    source: Source,
}

impl Stream {
    pub fn new(heap: &Arc<Heap>, queue: &'static Mutex<u64>) -> Result<Self> {
        Ok(Self {
            open: None,
            awaited: Vec::new(),
            in_flight: VecDeque::new(),
            submitted: 0,
            semaphore: Semaphore::new(heap.context)?,
            spare_lists: Vec::new(),
            broken: None,
            queue,
            source: Source::new(heap)?,
        })
    }

    /// The open batch, which is begun if there is none.
    #[inline(always)]
    fn batch(&mut self) -> Result<(&mut Batch, &Source)> {
        if self.open.is_none() {
            self.begin()?;
        }
        Ok((self.open.as_mut().expect("it is begun"), &self.source))
    }

    #[inline(never)]
    fn begin(&mut self) -> Result<()> {
        self.broken.clone().map_or(Ok(()), Err)?;
        let begun = Instant::now();
        let is_suspect =
            self.in_flight.front().is_some_and(|it| (begun - it.begun).as_nanos() > OVERRUN.into());
        self.retire()?;
        let list = self.source.begin(vk::CommandBufferLevel::PRIMARY, self.spare_lists.pop())?;
        self.open = Some(Batch { list, begun, is_suspect, time: 0, dispatches: 0, timing: None });
        Ok(())
    }

    /// Learns from the batches that have finished, and takes their command buffers back.
    fn retire(&mut self) -> Result<()> {
        while !self.in_flight.is_empty()
            && self.semaphore.has_reached(self.submitted + 1 - self.in_flight.len() as u64)?
        {
            let Batch { list, timing, .. } = self.in_flight.pop_front().expect("there is one");
            self.spare_lists.push(list.handle);
            let Some((lesson, [start, end])) =
                timing.as_ref().map(|(lesson, stamps)| (lesson, &stamps[..]))
            else {
                continue;
            };
            match (lesson, end.since(&**start)?.as_nanos() as Nanoseconds) {
                (Lesson::Guess(pipeline, key), time) => {
                    own::<Pipeline>(&**pipeline).guesses.set(*key, time)
                }
                (Lesson::Overrun, time) if time > OVERRUN => {
                    self.source.context.generation.advance()
                }
                (Lesson::Overrun, _) => {}
            }
        }
        Ok(())
    }

    /// Submits the open batch if a command with this guess does not fit in it.
    #[inline]
    fn make_room(&mut self, guess: Guess) -> Result<()> {
        let fits = |batch: &Batch| match guess {
            _ if batch.time == 0 => true,
            Guess::About(time) => batch.time + time <= BATCH,
            // Short copies and fills may go before it.
            Guess::Unknown(_) => batch.dispatches == 0 && batch.time < BATCH,
        };
        if self.open.as_ref().is_none_or(fits) { Ok(()) } else { self.submit() }
    }

    /// Records `command`, and calls `first` just before its first step. Returns whether it is a long one.
    #[inline]
    unsafe fn record(
        &mut self,
        command: &Command,
        origin: Origin,
        mut first: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<bool> {
        let (mut is_long, mut has_begun) = (false, false);
        steps(command, origin, |step| {
            if let Step::Replay(instance) = step {
                return self.replay(instance).map(|time| is_long = time >= LONG);
            }
            let mut guess = Guess::of(&step, self.source.context);
            if let Guess::Unknown(_) = guess {
                self.retire()?;
                guess = Guess::of(&step, self.source.context);
            }
            self.make_room(guess)?;
            if !std::mem::replace(&mut has_begun, true) {
                first(self)?;
            }
            let (batch, source) = self.batch()?;
            if let Step::Dispatch(dispatch) = &step {
                batch.dispatches += 1;
                match guess {
                    Guess::Unknown(key) => batch
                        .start_timing(Lesson::Guess(dispatch.call.code.entry.clone(), key), source),
                    Guess::About(_) if batch.is_suspect && batch.dispatches == 2 => {
                        batch.start_timing(Lesson::Overrun, source)
                    }
                    Guess::About(_) => {}
                }
            }
            let time = if let Guess::About(time) = guess { time } else { BATCH };
            batch.time += time;
            is_long |= time >= LONG;
            // SAFETY: the promise of `Queue::run`'s caller, and the list is recording.
            unsafe { batch.list.record(&step, source) }
        })?;
        Ok(is_long)
    }

    /// Gives the time that the graph should take.
    fn replay(&mut self, instance: &Arc<Opaque>) -> Result<Nanoseconds> {
        let parts = &own::<Instance>(&**instance).parts;
        for (part, time) in parts {
            self.make_room(Guess::About(*time))?;
            let (batch, _) = self.batch()?;
            batch.time += *time;
            batch.list.kept.push(instance.clone());
            // SAFETY: the batch keeps the instance.
            unsafe { batch.list.include(part.handle) };
        }
        Ok(parts.iter().map(|(_, time)| *time).sum())
    }

    #[inline]
    fn submit_if_due(&mut self, has_long_command: bool) -> Result<()> {
        let is_due = has_long_command
            && (self.open.as_ref().is_some_and(|batch| batch.time >= BATCH)
                || self.semaphore.has_reached(self.submitted)?);
        if is_due { self.submit() } else { Ok(()) }
    }

    fn submit(&mut self) -> Result<()> {
        self.broken.clone().map_or(Ok(()), Err)?;
        if self.open.is_none() && self.awaited.is_empty() {
            return Ok(());
        }
        self.batch()?;
        let batch = self.open.take().expect("it is begun");
        self.send(batch).inspect_err(|error| self.broken = Some(error.clone()))
    }

    fn send(&mut self, mut batch: Batch) -> Result<()> {
        let (context, lists) = (self.source.context, [batch.list.handle]);
        let awaited = Vec::from_iter(self.awaited.iter().map(|it| it.semaphore.handle));
        let counts = Vec::from_iter(self.awaited.iter().map(|it| it.count));
        let stages = vec![vk::PipelineStageFlags::ALL_COMMANDS; awaited.len()];
        let (own, count) = ([self.semaphore.handle], [self.submitted + 1]);
        let mut values = vk::TimelineSemaphoreSubmitInfo::default()
            .wait_semaphore_values(&counts)
            .signal_semaphore_values(&count);
        let work = vk::SubmitInfo::default()
            .wait_semaphores(&awaited)
            .wait_dst_stage_mask(&stages)
            .command_buffers(&lists)
            .signal_semaphores(&own)
            .push_next(&mut values);
        // SAFETY: the list is recording, and each awaited signal has been submitted.
        unsafe {
            if let Some((_, stamps)) = &mut batch.timing {
                stamps.extend(Timestamp::write(context, lists[0]));
            }
            batch.list.publish();
            batch.list.end()?;
            context.submit(self.queue, &[work]).map_err(failure)?;
        }
        self.submitted += 1;
        if !self.awaited.is_empty() {
            lock(&self.semaphore.awaited)
                .extend(self.awaited.drain(..).map(|it| (self.submitted, it)));
        }
        self.in_flight.push_back(batch);
        Ok(())
    }
}

impl Batch {
    /// On a queue with no timestamps nothing is learnt, so each dispatch goes alone.
    fn start_timing(&mut self, lesson: Lesson, source: &Source) {
        // SAFETY: the list is recording.
        self.timing = unsafe { Timestamp::write(source.context, self.list.handle) }
            .ok()
            .map(|it| (lesson, vec![it]));
    }
}

impl Queue for Stream {
    unsafe fn run(&mut self, command: &Command, origin: Origin) -> Result<()> {
        // SAFETY: the caller's promise.
        let is_long = unsafe { self.record(command, origin, |_| Ok(()))? };
        self.submit_if_due(is_long)
    }

    /// Both stamps go in the command's own submit.
    unsafe fn run_timed(
        &mut self,
        command: &Command,
        origin: Origin,
    ) -> Result<[Arc<dyn Stamp>; 2]> {
        let mut start = None;
        // SAFETY: the caller's promise.
        let is_long = unsafe {
            self.record(command, origin, |this| this.stamp().map(|it| start = Some(it)))?
        };
        let stamps = [start.expect("each command has a step"), self.stamp()?];
        self.submit_if_due(is_long).map(|()| stamps)
    }

    fn mark(&mut self) -> Result<Arc<dyn Marker>> {
        self.submit()?;
        Ok(Arc::new(Signal { semaphore: self.semaphore.clone(), count: self.submitted }))
    }

    fn hold_until(&mut self, marker: &Arc<dyn Marker>) -> Result<()> {
        // A submit waits as a whole.
        if self.open.is_some() {
            self.submit()?;
        }
        let signal = own::<Signal>(&**marker);
        self.awaited.retain(|other| !Arc::ptr_eq(&other.semaphore, &signal.semaphore));
        self.awaited.push(signal.clone());
        Ok(())
    }

    fn stamp(&mut self) -> Result<Arc<dyn Stamp>> {
        let (Batch { list, .. }, source) = self.batch()?;
        // SAFETY: the list is recording.
        let stamp = unsafe { Timestamp::write(source.context, list.handle)? };
        list.kept.push(stamp.clone());
        Ok(stamp)
    }

    fn unsent_since(&self) -> Option<Instant> {
        self.open.as_ref().map(|batch| batch.begun)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // If the wait fails the device is lost, and runs nothing more.
        let _ = self.semaphore.wait_for(self.submitted);
    }
}
