//! All that a device does with its timeline, and the one lock that guards it.
//!
//! The lock is held to queue a command, and never to wait, to compile or to allocate.
//!
//! Code that waits is written once, as an `async fn` that takes a [`Mode`]. In blocking mode it waits
//! in the driver and is never pending, so [`blocking`] needs no executor to run it.

mod courier;
mod memory;
mod streams;
mod transfers;
mod waits;

use crate::command::Command;
use crate::engine::{Driver, Engine, Role};
use crate::generated::TuningKey;
use crate::kernel::{Input, Kernel, Shape};
use crate::pool::{Pool, Scratch};
use crate::timeline::{Access, Milestone, Point, StreamId, Timeline, UsageId, failures::Epoch};
use crate::{Properties, Result, lock, profile::Profiler};
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::task::{Context, Poll, Waker};
use std::{any::Any, collections::VecDeque, pin::pin, slice};
pub use waits::{Checkpoint, Goal};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Blocking,
    Async,
}

/// Runs a future that was made with [`Mode::Blocking`].
pub fn blocking<T>(future: impl Future<Output = T>) -> T {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => unreachable!("in blocking mode nothing is pending"),
    }
}

// The fields drop in this order, so that queues end before what their commands have used.
pub struct Scheduler {
    state: Mutex<State>,
    /// Its lock may be taken under the state's, but not the other way round.
    pool: Arc<Mutex<Pool>>,
    pub engine: Engine,
    pub driver: Arc<dyn Driver>,
    pub properties: Properties,
    /// The index of the fastest instance of each tuned kernel.
    pub tunings: Mutex<FxHashMap<TuningKey, usize>>,
    this: Weak<Self>,
}

pub struct State {
    pub timeline: Timeline,
    /// The memory of the current epoch's report.
    report: Option<Arc<Scratch>>,
    /// The epochs that have ended and are not yet resolved, the oldest first.
    retired: VecDeque<Arc<waits::Retired>>,
    /// The failed epochs whose error may not have reached any thread.
    unclaimed: VecDeque<Arc<Epoch>>,
    /// The check that each stream's last event has queued.
    last_checks: FxHashMap<StreamId, Weak<waits::Check>>,
    /// The last launch of each kernel on a GPU, by the kernel's identity.
    last_launches: FxHashMap<(usize, usize), Command>,
    spare_streams: Vec<StreamId>,
    /// For each stream, the staging memory of its small writes, and how much of that is taken.
    arenas: FxHashMap<StreamId, (Scratch, usize)>,
    /// What is dropped once its points are passed.
    graveyard: Vec<(Vec<Point>, Box<dyn Any + Send>)>,
    courier: courier::Courier,
}

impl Scheduler {
    pub fn start(engine: Engine, properties: Properties) -> Result<Arc<Self>> {
        let driver = engine.driver();
        let mut queues = [driver.new_queue(Role::Main)?, driver.new_queue(Role::Transfers)?];
        let profiler = Profiler::start(&properties, &mut *queues[1])?;
        let state = State {
            timeline: Timeline::new(queues, Epoch::new(0, 0), profiler),
            report: None,
            retired: VecDeque::new(),
            unclaimed: VecDeque::new(),
            last_checks: FxHashMap::default(),
            last_launches: FxHashMap::default(),
            spare_streams: Vec::new(),
            arenas: FxHashMap::default(),
            graveyard: Vec::new(),
            courier: Default::default(),
        };
        let pool = Arc::new(Mutex::new(Pool::new(driver.clone(), properties.memory_bytes)));
        let scheduler = Arc::new_cyclic(|this| Self {
            state: Mutex::new(state),
            pool,
            engine,
            driver,
            properties,
            tunings: Mutex::default(),
            this: this.clone(),
        });
        let report = blocking(scheduler.new_report(Mode::Blocking))?;
        scheduler.lock().begin_epoch(report);
        scheduler.register();
        Ok(scheduler)
    }

    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Takes the lock, once `stream` has room for more commands.
    #[inline(always)]
    fn lock_with_room(&self, stream: StreamId) -> Result<MutexGuard<'_, State>> {
        let state =
            Some(self.lock()).filter(|state| state.timeline.streams[stream].congestion().is_none());
        state.map_or_else(|| self.wait_for_room(stream), Ok)
    }

    #[cold]
    fn wait_for_room(&self, stream: StreamId) -> Result<MutexGuard<'_, State>> {
        loop {
            let state = self.lock();
            let Some(oldest) = state.timeline.streams[stream].congestion().cloned() else {
                return Ok(state);
            };
            drop(state);
            blocking(self.reach(&oldest, Mode::Blocking))?;
            self.tidy();
        }
    }

    /// # Safety
    /// As for [`Timeline::submit`].
    pub unsafe fn submit(
        &self,
        stream: StreamId,
        commands: &[Command],
        uses: impl Iterator<Item = (UsageId, Access)> + Clone,
    ) -> Result<Point> {
        let mut state = self.lock_with_room(stream)?;
        // SAFETY: the caller's promise.
        let point = unsafe { state.timeline.submit(stream, commands, uses)? };
        self.see_to_unsent(&mut state, stream).map(|()| point)
    }

    /// A launch as a value. This may compile.
    #[inline(never)]
    pub fn prepare(&self, kernel: &Arc<Kernel>, shape: Shape, inputs: &[Input]) -> Result<Command> {
        match &self.engine {
            Engine::Cpu(cpu) => cpu.prepare(kernel, shape, inputs),
            Engine::Gpu(gpu) => gpu.prepare(self, kernel, shape, inputs),
        }
    }

    /// Queues a launch. Most repeat their kernel's last one with other buffers, and then need no new command.
    ///
    /// # Safety
    /// The inputs must be valid for the kernel, and `uses` must name all their resources.
    #[inline(never)]
    pub unsafe fn launch(
        &self,
        stream: StreamId,
        kernel: &Arc<Kernel>,
        shape: Shape,
        inputs: &[Input],
        uses: &[(UsageId, Access)],
    ) -> Result<()> {
        let (mut state, uses) = (self.lock_with_room(stream)?, uses.iter().copied());
        let State { timeline, last_launches, .. } = &mut *state;
        if let Some(last) = last_launches.get_mut(&kernel.identity)
            && let Command::Dispatch(call) = last
            && call.redirect(shape, inputs)
        {
            // SAFETY: the caller's promise.
            unsafe { timeline.submit(stream, slice::from_ref(last), uses)? };
        } else {
            drop(state);
            let command = self.prepare(kernel, shape, inputs)?;
            state = self.lock_with_room(stream)?;
            // SAFETY: the caller's promise.
            unsafe { state.timeline.submit(stream, slice::from_ref(&command), uses)? };
            if matches!(&command, Command::Dispatch(call) if call.is_reusable()) {
                state.last_launches.insert(kernel.identity, command);
            }
        }
        self.see_to_unsent(&mut state, stream)
    }

    /// Queues the command that `replay` gives for the current epoch's report, or else `commands`.
    ///
    /// # Safety
    /// As for [`Timeline::submit`]. What `replay` gives must do the same as `commands`.
    pub unsafe fn replay(
        &self,
        stream: StreamId,
        commands: &[Command],
        uses: impl Iterator<Item = (UsageId, Access)> + Clone,
        replay: impl Fn(&Epoch) -> Result<Option<Command>>,
    ) -> Result<()> {
        // A profile shows each command of a graph.
        let epoch = Some(&self.lock().timeline)
            .filter(|it| it.profiler.is_none())
            .map(|it| it.epoch.clone());
        let whole = epoch.as_deref().map(replay).transpose()?.flatten();
        let mut state = self.lock_with_room(stream)?;
        let is_current = epoch.is_some_and(|epoch| Arc::ptr_eq(&epoch, &state.timeline.epoch));
        let commands = if is_current && whole.is_some() { whole.as_slice() } else { commands };
        // SAFETY: the caller's promise.
        unsafe { state.timeline.submit(stream, commands, uses)? };
        self.see_to_unsent(&mut state, stream)
    }

    /// Waits until the device has reached `milestone`.
    async fn reach(&self, milestone: &Milestone, mode: Mode) -> Result<()> {
        let outcome = match mode {
            Mode::Blocking => milestone.marker.wait(),
            Mode::Async => self.reached(&milestone.marker).await,
        };
        let timeline = &mut self.lock().timeline;
        timeline.heed(outcome).map(|()| timeline.pass(milestone.point))
    }

    /// Waits for `points`. It does not look for failures.
    pub async fn reach_all(&self, points: &[Point], mode: Mode) -> Result<()> {
        for milestone in self.milestones(points)? {
            self.reach(&milestone, mode).await?;
        }
        Ok(())
    }

    fn milestones(&self, points: &[Point]) -> Result<Vec<Milestone>> {
        let (timeline, mut found) = (&mut self.lock().timeline, Vec::new());
        for &point in points {
            if !timeline.is_finished(point) {
                found.push(timeline.milestone(point)?);
            }
        }
        Ok(found)
    }

    /// Ends all work, when the last handle of the device is dropped.
    pub fn close(&self) {
        self.stop_courier();
        if let Some(error) = self.last_words() {
            eprintln!("error: {error}\nnote: the program never waited for that launch");
        }
    }
}
