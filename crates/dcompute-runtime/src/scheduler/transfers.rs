//! Copies between the host's own memory and a device.
//!
//! A GPU copies only to and from staging memory. A large transfer goes in parts, so that the host copies one
//! part while the device copies others. One core copies memory more slowly than the bus does, so several threads
//! each take a share of the parts.

use super::{Goal, Mode, Scheduler, blocking};
use crate::command::{Command, Part, Route, Transfer};
use crate::engine::Bytes;
use crate::pool::{PAGE_BYTES, Scratch};
use crate::timeline::{Access, Milestone, Point, StreamId, TRANSFER_STREAM, UsageId};
use crate::{Error, Result};
use std::{collections::VecDeque, mem::MaybeUninit, num::NonZero, thread};

/// The largest transfer that goes whole.
const WHOLE_BYTES: usize = 1 << 20;
/// Parts of this size stay in the processor's cache between the two copies.
const LARGEST_PART: usize = 2 << 20;
const READS_IN_FLIGHT: usize = 3;
/// Writes up to this size share a page of staging memory.
const SMALL_BYTES: usize = PAGE_BYTES / 4;
/// This much staging memory counts as one command in a stream's backlog, which so bounds what the stream holds.
const BYTES_PER_COMMAND: usize = 16 << 10;

fn part_bytes(size: usize) -> usize {
    if size <= WHOLE_BYTES { size } else { (size / 4).next_power_of_two().min(LARGEST_PART) }
}

/// How much of a transfer each thread takes.
fn share_bytes(size: usize) -> usize {
    const LEAST: usize = 8 * LARGEST_PART;
    let threads = match size / LEAST {
        ..2 => 1,
        most => thread::available_parallelism().map_or(1, NonZero::get).min(most).min(4),
    };
    size.div_ceil(threads).next_multiple_of(LARGEST_PART)
}

fn part_at(offset: usize) -> Part {
    if offset == 0 { Part::First } else { Part::Later }
}

fn address_of(bytes: *const Bytes) -> u64 {
    bytes.expose_provenance() as u64
}

impl Scheduler {
    /// Queues a copy of `from`, which is not empty, to `address`. It is done with `from` when it returns.
    /// With no `target`, the memory is the runtime's own.
    ///
    /// # Safety
    /// The range must lie in the target.
    pub unsafe fn write(
        &self,
        stream: StreamId,
        target: Option<(UsageId, Access)>,
        address: u64,
        from: &Bytes,
    ) -> Result<Point> {
        let copy = |source: u64, offset: usize, size: usize| {
            let route =
                if target.is_some() { Route::ToDevice(part_at(offset)) } else { Route::Internal };
            [Command::Copy(Transfer { from: source, to: address + offset as u64, size }, route)]
        };
        if from.len() > WHOLE_BYTES && self.driver.copies_any_host_memory() {
            // SAFETY: the caller's promise, and the wait keeps `from` borrowed until the copy has ended.
            let point = unsafe {
                self.submit(stream, &copy(address_of(from), 0, from.len()), target.into_iter())?
            };
            return blocking(self.reach_all(&[point], Mode::Blocking)).map(|()| point);
        }
        if from.len() <= SMALL_BYTES {
            // SAFETY: the caller's promise.
            return unsafe {
                self.write_small(stream, target, from, |source| copy(source, 0, from.len()))
            };
        }
        let (step, share) = (part_bytes(from.len()), share_bytes(from.len()));
        let ends = self.on_threads(from.chunks(share), |index, from| {
            let copy = |source, offset, size| copy(source, index * share + offset, size);
            // SAFETY: the caller's promise.
            unsafe { self.write_in_parts(stream, target, from, step, copy) }
        })?;
        Ok(ends.into_iter().max_by_key(|end| end.number).expect("there is a share"))
    }

    /// Calls `action` with each share and its index: the first on this thread, and each other on its own.
    fn on_threads<S: Send, T: Send>(
        &self,
        shares: impl Iterator<Item = S>,
        action: impl Fn(usize, S) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let (mut shares, action) = (shares.enumerate(), &action);
        let own = shares.next();
        thread::scope(|scope| {
            let spawn = |(index, share)| {
                thread::Builder::new().spawn_scoped(scope, move || action(index, share))
            };
            let helpers: Result<Vec<_>, _> = shares.map(spawn).collect();
            let helpers =
                helpers.map_err(|error| Error::no_thread(self.properties.backend, error))?;
            let others =
                helpers.into_iter().map(|helper| helper.join().expect("a copy does not panic"));
            own.map(|(index, share)| action(index, share)).into_iter().chain(others).collect()
        })
    }

    /// `copy` takes the address of a part in staging memory, its offset in `from`, and its size.
    unsafe fn write_in_parts(
        &self,
        stream: StreamId,
        target: Option<(UsageId, Access)>,
        from: &Bytes,
        step: usize,
        copy: impl Fn(u64, usize, usize) -> [Command; 1],
    ) -> Result<Point> {
        let mut last = None;
        for (part, offset) in from.chunks(step).zip((0..).step_by(step)) {
            drop(self.lock_with_room(stream)?);
            let mut staging = self.staging(step)?;
            // SAFETY: no queued work uses the staging memory.
            unsafe { &mut *staging.range(0, part.len()) }.copy_from_slice(part);
            let (timeline, source) = (&mut self.lock().timeline, staging.allocation.address);
            // SAFETY: the promise of `write`'s caller, and the pool keeps the staging memory until that point.
            let point = unsafe {
                timeline.submit(stream, &copy(source, offset, part.len()), target.into_iter())?
            };
            (staging.pending, last) = (Some(point), Some(point));
            timeline.streams[stream].burden(staging.allocation.size / BYTES_PER_COMMAND);
            let end = timeline.advance(stream);
            timeline.milestone(end)?;
        }
        Ok(last.expect("there is a part"))
    }

    unsafe fn write_small(
        &self,
        stream: StreamId,
        target: Option<(UsageId, Access)>,
        from: &Bytes,
        copy_from: impl Fn(u64) -> [Command; 1],
    ) -> Result<Point> {
        let mut fresh = None;
        loop {
            let mut guard = self.lock_with_room(stream)?;
            let state = &mut *guard;
            state.arenas.extend(fresh.take().map(|page| (stream, (page, 0))));
            let arena = state.arenas.get_mut(&stream);
            if let Some((page, used)) = arena.filter(|(_, used)| used + from.len() <= PAGE_BYTES) {
                let offset = std::mem::replace(used, (*used + from.len()).next_multiple_of(16));
                // SAFETY: no queued work uses this part of the page.
                unsafe { &mut *page.range(offset, from.len()) }.copy_from_slice(from);
                let copy = copy_from(page.allocation.address + offset as u64);
                // SAFETY: the promise of `write`'s caller, and the pool keeps the page until that point.
                let point = unsafe { state.timeline.submit(stream, &copy, target.into_iter())? };
                page.pending = Some(point);
                return self.see_to_unsent(state, stream).map(|()| point);
            }
            drop(guard);
            fresh = Some(self.staging(PAGE_BYTES)?);
        }
    }

    /// Writes the runtime's own memory, for all streams to see.
    ///
    /// # Safety
    /// The range must lie in one allocation that no queued work uses.
    pub unsafe fn write_internal(&self, address: u64, from: &Bytes) -> Result<()> {
        // SAFETY: the caller's promise.
        let point = unsafe { self.write(TRANSFER_STREAM, None, address, from)? };
        blocking(self.reach_all(&[point], Mode::Blocking))
    }

    /// Waits for the work that a read must follow, and unless that has failed, fills `to` from `address`.
    ///
    /// # Safety
    /// The range must lie in the resource `usage`.
    pub async unsafe fn read(
        &self,
        usage: UsageId,
        address: u64,
        to: &mut Bytes,
        mode: Mode,
    ) -> Result<()> {
        let writes = Goal::Resource(usage, Access::Read);
        let goal = if mode == Mode::Blocking { Goal::ResourceAndOwnWork(usage) } else { writes };
        if (1..=WHOLE_BYTES).contains(&to.len()) {
            // SAFETY: the caller's promise.
            return unsafe { self.settle_and_read(goal, address, to, mode).await };
        }
        self.settle(goal, mode).await?;
        if to.is_empty() {
            return Ok(());
        }
        // A future could be dropped while the device still writes to `to`.
        if mode == Mode::Blocking && self.driver.copies_any_host_memory() {
            let copy = Transfer {
                from: address,
                size: to.len(),
                to: (&raw mut *to).expose_provenance() as u64,
            };
            // SAFETY: the caller's promise, and the wait keeps `to` borrowed until the copy has ended.
            let copied = unsafe { self.copy_to_host(copy, Some(usage), Part::First)? };
            self.reach(&copied, mode).await?;
        } else if mode == Mode::Blocking {
            let share = share_bytes(to.len());
            self.on_threads(to.chunks_mut(share), |index, to| {
                // SAFETY: the caller's promise.
                blocking(unsafe {
                    self.read_in_parts(Some(usage), address, index * share, to, mode)
                })
            })?;
        } else {
            // SAFETY: the caller's promise.
            unsafe { Box::pin(self.read_in_parts(Some(usage), address, 0, to, mode)).await? };
        }
        // Another thread may have replayed a graph that writes the resource.
        self.settle(writes, mode).await
    }

    /// # Safety
    /// The range must lie in the runtime's own memory, and the work that writes it must be finished.
    pub(super) async unsafe fn read_internal(
        &self,
        address: u64,
        size: usize,
        mode: Mode,
    ) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(size);
        // SAFETY: the caller's promise. On success all the bytes are written.
        unsafe {
            self.read_in_parts(None, address, 0, &mut bytes.spare_capacity_mut()[..size], mode)
                .await?;
            bytes.set_len(size);
        }
        Ok(bytes)
    }

    unsafe fn copy_to_host(
        &self,
        copy: Transfer,
        usage: Option<UsageId>,
        part: Part,
    ) -> Result<Milestone> {
        let route = if usage.is_some() { Route::ToHost(part) } else { Route::Internal };
        let (timeline, uses) =
            (&mut self.lock().timeline, usage.into_iter().map(|id| (id, Access::Read)));
        // SAFETY: the caller promises valid ranges.
        let point =
            unsafe { timeline.submit(TRANSFER_STREAM, &[Command::Copy(copy, route)], uses)? };
        timeline.milestone(point)
    }

    /// Fills `to` with what lies `start` bytes after `address`.
    async unsafe fn read_in_parts(
        &self,
        usage: Option<UsageId>,
        address: u64,
        start: usize,
        to: &mut Bytes,
        mode: Mode,
    ) -> Result<()> {
        let step = part_bytes(to.len());
        let mut parts = to.chunks_mut(step).zip((start..).step_by(step));
        let mut in_flight = VecDeque::<(&mut [MaybeUninit<u8>], Scratch, Milestone)>::new();
        loop {
            for (part, offset) in parts.by_ref().take(READS_IN_FLIGHT - in_flight.len()) {
                let (mut staging, from) = (self.staging(step)?, address + offset as u64);
                let copy = Transfer { from, to: staging.allocation.address, size: part.len() };
                // SAFETY: the caller promises a valid range, and the pool keeps the staging memory until the copy ends.
                let copied = unsafe { self.copy_to_host(copy, usage, part_at(offset))? };
                staging.pending = Some(copied.point);
                in_flight.push_back((part, staging, copied));
            }
            let Some((part, staging, copied)) = in_flight.pop_front() else { return Ok(()) };
            self.reach(&copied, mode).await?;
            // SAFETY: the copy to there has ended.
            part.copy_from_slice(unsafe { &*staging.range(0, part.len()) });
        }
    }
}
