//! Takes memory from the pool or the driver, and gives it back when its work has ended.

use super::{Mode, Scheduler, State, blocking};
use crate::engine::{Allocation, Driver, Placement};
use crate::pool::{Block, MemoryUsage, PAGE_BYTES, SLOT_BYTES, Scratch, block_size};
use crate::timeline::{Point, StreamId, UsageId, keep_latest};
use crate::{Error, Result, lock};
use std::any::Any;
use std::sync::{Arc, Mutex, Weak};

/// All open devices. Two may be the same GPU, so one's pool can hold what another lacks.
static OPEN: Mutex<Vec<Weak<Scheduler>>> = Mutex::new(Vec::new());

/// Frees memory through the driver when it is dropped.
struct Unpooled(Arc<dyn Driver>, Allocation);

impl Drop for Unpooled {
    fn drop(&mut self) {
        // SAFETY: it is dropped only after its last use.
        unsafe { self.0.free(self.1) }
    }
}

impl Scheduler {
    pub(super) fn register(&self) {
        let mut open = lock(&OPEN);
        open.retain(|other| other.strong_count() > 0);
        open.push(self.this.clone());
    }

    /// A block of at least `size` bytes. Only work in `stream` may still be using it.
    pub fn allocate(
        &self,
        size: usize,
        placement: Placement,
        stream: Option<StreamId>,
    ) -> Result<Block> {
        let size = block_size(size);
        if let Some(block) = self.reuse(size, placement, stream)? {
            return Ok(block);
        }
        self.sweep()?;
        // What is still over the limit is in use. A host that ran on ahead of the device would take all memory.
        if size > PAGE_BYTES && lock(&self.pool).is_over_limit_for(placement) {
            self.await_dropped()?;
            if let Some(block) = self.reuse(size, placement, stream)? {
                return Ok(block);
            }
            self.evict(false);
        }
        let is_slot = (placement, size) == (Placement::Staging, SLOT_BYTES);
        let whole = if is_slot { PAGE_BYTES } else { size };
        let allocate = || self.driver.allocate(whole, placement);
        // Emptying the pools may wait for work, and would not help such a request.
        let is_hopeless = self.properties.memory_bytes.is_some_and(|all| size as u64 > all);
        let allocation = if is_hopeless { allocate()? } else { self.with_room(allocate)? };
        Ok(lock(&self.pool).adopt(allocation, size))
    }

    fn reuse(
        &self,
        size: usize,
        placement: Placement,
        stream: Option<StreamId>,
    ) -> Result<Option<Block>> {
        let timeline = &mut self.lock().timeline;
        timeline.check_health()?;
        let (mut pool, is_own) = (lock(&self.pool), |point: &Point| Some(point.stream) == stream);
        let is_ready =
            |it: &Block| it.pending.iter().all(|at| is_own(at) || timeline.is_finished(*at));
        if let Some(block) = pool.take(placement, size, 4, is_ready) {
            return Ok(Some(block));
        }
        // A stream that is found busy is not asked about again.
        let mut busy = Vec::<Point>::new();
        let mut has_passed = |point: Point| {
            let is_busy =
                busy.iter().any(|it| it.stream == point.stream && it.number <= point.number);
            let has_passed = !is_busy && timeline.poll(point).unwrap_or(false);
            busy.extend((!is_busy && !has_passed).then_some(point));
            has_passed
        };
        let is_ready = |it: &Block| it.pending.iter().all(|at| is_own(at) || has_passed(*at));
        Ok(pool.take(placement, size, usize::MAX, is_ready))
    }

    /// Staging memory that no queued work uses.
    pub(super) fn staging(&self, size: usize) -> Result<Scratch> {
        let size =
            if size <= SLOT_BYTES { SLOT_BYTES } else { size.next_power_of_two().max(PAGE_BYTES) };
        Ok(Scratch::new(self.allocate(size, Placement::Staging, None)?, &self.pool))
    }

    /// Calls `action`, and if it runs out of memory, empties the pools and calls it again.
    pub fn with_room<T>(&self, action: impl Fn() -> Result<T>) -> Result<T> {
        match action() {
            Err(Error::OutOfMemory { .. }) => self.trim()?,
            outcome => return outcome,
        }
        let open = Vec::from_iter(lock(&OPEN).iter().filter_map(Weak::upgrade));
        for other in open.iter().filter(|other| !std::ptr::eq(&***other, self)) {
            // If that device is lost, its own users will hear of it.
            let _ = other.trim();
        }
        action()
    }

    /// Waits for the work that still uses dropped resources, and gives all idle memory back to the driver.
    pub fn trim(&self) -> Result<()> {
        self.await_dropped()?;
        self.tidy();
        self.evict(true);
        Ok(())
    }

    fn await_dropped(&self) -> Result<()> {
        let mut points = Vec::new();
        for point in self.lock().graveyard.iter().flat_map(|(points, _)| points) {
            keep_latest(&mut points, *point);
        }
        lock(&self.pool).pending().for_each(|point| keep_latest(&mut points, point));
        blocking(self.reach_all(&points, Mode::Blocking))
    }

    pub fn memory_usage(&self) -> MemoryUsage {
        lock(&self.pool).usage()
    }

    fn evict(&self, all: bool) {
        let evicted = {
            let timeline = &self.lock().timeline;
            lock(&self.pool).evict(all, |point| timeline.is_finished(point))
        };
        // SAFETY: their work is finished, and the pool has let go of them.
        evicted.into_iter().for_each(|allocation| unsafe { self.driver.free(allocation) });
    }

    /// Before more is taken from the driver, frees what has finished and is not worth keeping.
    pub fn sweep(&self) -> Result<()> {
        let (mut points, is_over_limit) = (Vec::new(), lock(&self.pool).is_over_limit());
        if is_over_limit {
            points.extend(lock(&self.pool).pending());
        }
        {
            let State { timeline, graveyard, .. } = &mut *self.lock();
            points.extend(graveyard.iter().flat_map(|(points, _)| points));
            points.sort_unstable_by_key(|point| (point.stream, point.number));
            for of_stream in points.chunk_by(|a, b| a.stream == b.stream) {
                for &point in of_stream {
                    if !timeline.poll(point)? {
                        break;
                    }
                }
            }
        }
        self.tidy();
        if is_over_limit {
            self.evict(false);
        }
        Ok(())
    }

    /// Disposes of what is known to be finished. CUDA waits for all streams when it frees memory, so the
    /// pool shrinks here only if they are idle.
    pub(super) fn tidy(&self) {
        let mut state = self.lock();
        let State { timeline, graveyard, .. } = &mut *state;
        let has_ended =
            |(points, _): &mut (Vec<Point>, _)| points.iter().all(|&it| timeline.is_finished(it));
        let dead = Vec::from_iter(graveyard.extract_if(.., has_ended));
        let streams = &timeline.streams;
        let spans = timeline
            .profiler
            .as_mut()
            .map(|it| it.take(|at| at.number <= streams[at.stream].finished));
        let is_idle = timeline.is_idle();
        drop(state);
        drop(dead);
        spans.into_iter().for_each(|spans| spans.write());
        if is_idle && lock(&self.pool).is_over_limit() {
            self.evict(false);
        }
    }

    /// Stops tracking a buffer, and gives its memory to the pool.
    pub fn recycle(&self, usage: UsageId, allocation: Allocation) {
        let (pending, is_idle) = {
            let timeline = &mut self.lock().timeline;
            (timeline.release(usage), timeline.is_idle())
        };
        let mut pool = lock(&self.pool);
        pool.put(Block { allocation, pending });
        if is_idle && pool.is_over_limit() {
            drop(pool);
            self.evict(false);
        }
    }

    /// As [`Self::recycle`], for memory that another library may still have work queued for. The driver
    /// waits for such work before it frees memory, where the pool would not.
    pub fn free_unpooled(&self, usage: UsageId, allocation: Allocation) {
        lock(&self.pool).disown(&Block { allocation, pending: Vec::new() });
        self.bury(usage, Box::new(Unpooled(self.driver.clone(), allocation)));
    }

    /// Stops tracking a resource, and drops `object` in some later call, once its work has ended.
    pub fn bury(&self, usage: UsageId, object: Box<dyn Any + Send>) {
        let mut state = self.lock();
        let points = state.timeline.release(usage);
        state.graveyard.push((points, object));
        let is_idle = state.timeline.is_idle();
        drop(state);
        if is_idle {
            self.tidy();
        }
    }

    /// Stops tracking a resource, and waits for its work.
    pub fn outlast(&self, usage: UsageId) {
        let points = self.lock().timeline.release(usage);
        // If the wait fails the device is lost, and runs nothing more.
        let _ = blocking(self.reach_all(&points, Mode::Blocking));
    }
}
