//! Runs a block's threads on one worker: in turn, or as coroutines if the kernel has a barrier.

use super::panics::Panics;
use crate::{Backend, Error, Panic, Result, engine::Kernel};
use corosensei::{Coroutine, CoroutineResult, Yielder, stack::DefaultStack};
use dcompute::__private::scheduler::{BARRIER, POSITION, RUN_LENGTH, SHAPE, Shape};
use dcompute_abi::record::{Entry, RawArgument};
use rayon::prelude::*;
use std::cell::{Cell, RefCell};
use std::{array, ptr};

/// Twice the locals that a thread may have on a GPU. Pages are committed only when touched.
const STACK_SIZE: usize = 1 << 20;
/// `#[item]` threads do not cooperate, so they run in rows of this many blocks, which vectorise.
const BLOCKS_PER_ITEM_ROW: usize = 16;

thread_local! {
    static IDLE_STACKS: RefCell<Vec<DefaultStack>> = const { RefCell::new(Vec::new()) };
    static YIELDER: Cell<*const Yielder<(), ()>> = const { Cell::new(ptr::null()) };
}

struct Launch<'a> {
    entry: Entry,
    arguments: &'a [RawArgument],
    panics: Panics<'a>,
}

// SAFETY: the device library's types make all threads' accesses through the arguments sound.
unsafe impl Sync for Launch<'_> {}

/// # Safety
/// There must be one valid argument per parameter.
pub unsafe fn run_all(
    kernel: &Kernel,
    extent: [usize; 3],
    arguments: &[RawArgument],
) -> Result<Option<Panic>> {
    let description = &kernel.description;
    let launch = Launch { entry: kernel.native, arguments, panics: Panics::new(&description.name) };
    let block = description.block.map(|size| size as usize);
    let has_items = description.parameters.iter().any(|parameter| parameter.kind.is_item());
    let tile = [block[0] * if has_items { BLOCKS_PER_ITEM_ROW } else { 1 }, block[1], block[2]];
    let [columns, rows, layers] = array::from_fn(|axis| extent[axis].div_ceil(tile[axis]));
    let run_tile = |index: usize| {
        let position = [index % columns, index / columns % rows, index / columns / rows];
        let start: [_; 3] = array::from_fn(|axis| position[axis] * tile[axis]);
        let end = array::from_fn(|axis| {
            (start[axis] + tile[axis]).min(if has_items { extent[axis] } else { usize::MAX })
        });
        SHAPE.set(Some(Shape { block, extent }));
        let outcome = match description.has_barrier {
            true => launch.run_coroutines(start, end),
            false => Ok(()).inspect(|()| launch.run_in_turn(start, end)),
        };
        SHAPE.set(None);
        outcome
    };
    let (tiles, goes_on) = (0..columns * rows * layers, |_: &usize| !launch.panics.are_too_many());
    match rayon::current_thread_index() {
        // A waiting worker steals jobs, and one of those could want the device that we hold.
        Some(_) => tiles.take_while(goes_on).try_for_each(run_tile)?,
        None => tiles.into_par_iter().take_any_while(goes_on).try_for_each(run_tile)?,
    }
    Ok(launch.panics.into_first())
}

fn rows(start: [usize; 3], end: [usize; 3]) -> impl Iterator<Item = [usize; 2]> {
    (start[2]..end[2]).flat_map(move |z| (start[1]..end[1]).map(move |y| [y, z]))
}

fn suspend() {
    // SAFETY: `BARRIER` is set only while coroutines run, and each sets its yielder when it resumes.
    let yielder = unsafe { &*YIELDER.get() };
    yielder.suspend(());
    YIELDER.set(yielder);
}

impl Launch<'_> {
    /// Runs `RUN_LENGTH` threads from `POSITION` on. Returns whether one panicked.
    fn enter(&self) -> bool {
        // SAFETY: the promise of `run_all`'s caller.
        self.panics.catch(|| unsafe { (self.entry)(self.arguments.as_ptr()) })
    }

    fn run_in_turn(&self, start: [usize; 3], end: [usize; 3]) {
        for [y, z] in rows(start, end) {
            let mut x = start[0];
            while x < end[0] {
                POSITION.set([x, y, z]);
                RUN_LENGTH.set(end[0] - x);
                x = if self.enter() { POSITION.get()[0] + 1 } else { end[0] };
            }
        }
    }

    fn run_coroutines(&self, start: [usize; 3], end: [usize; 3]) -> Result<()> {
        let mut threads = Vec::new();
        for position in
            rows(start, end).flat_map(|[y, z]| (start[0]..end[0]).map(move |x| [x, y, z]))
        {
            let stack = IDLE_STACKS
                .with_borrow_mut(Vec::pop)
                .map_or_else(|| DefaultStack::new(STACK_SIZE), Ok);
            let stack = stack.map_err(|error| Error::Driver {
                backend: Backend::Cpu,
                reason: format!("no room for a thread's stack: {error}"),
            })?;
            let body = |yielder: &Yielder<(), ()>, ()| {
                YIELDER.set(yielder);
                self.enter();
            };
            // SAFETY: the coroutine ends or is dropped before this function returns.
            threads.push((position, unsafe { Coroutine::with_stack_unchecked(stack, body) }));
        }
        BARRIER.set(Some(suspend));
        RUN_LENGTH.set(1);
        while !threads.is_empty() {
            let finished = threads.extract_if(.., |(position, thread)| {
                POSITION.set(*position);
                thread.resume(()) == CoroutineResult::Return(())
            });
            finished.for_each(|(_, thread)| {
                IDLE_STACKS.with_borrow_mut(|idle| idle.push(thread.into_stack()))
            });
        }
        BARRIER.set(None);
        Ok(())
    }
}
