//! Spreads a launch's blocks over the workers, and is what a kernel sees of its block.

use super::worker::{self, WORKER};
use super::{coroutines, panics::Panics, queue::pointer, sanitizer::Sanitizer};
use crate::engine::{Input, Kernel, News, Shape};
use crate::{Error, Result};
use dcompute::__private::scheduler::{self, Access, Lanes, Place, Wait};
use dcompute_abi::{image::pack_size, record::RawArgument, report::OUTPUT_BYTES};
use rayon::prelude::*;
use std::sync::{Mutex, PoisonError};
use std::{array, ptr::NonNull};

/// `#[item]` threads do not cooperate, so they run in rows of this many blocks, which vectorise.
const BLOCKS_PER_ITEM_ROW: usize = 16;

struct Launch<'a> {
    kernel: &'a Kernel,
    shape: Shape,
    inputs: &'a [Input<'a>],
    panics: Panics<'a>,
    news: Mutex<News>,
    sanitizer: Option<Mutex<Sanitizer>>,
}

/// One block, or one row of blocks of `#[item]` threads.
pub struct Block<'a> {
    launch: &'a Launch<'a>,
    arguments: Vec<RawArgument>,
    start: [usize; 3],
    end: [usize; 3],
}

/// # Safety
/// There must be one valid input per parameter.
pub unsafe fn run_all(
    kernel: &Kernel,
    shape: Shape,
    inputs: &[Input],
    sanitizes: bool,
    news: &mut News,
) -> Result<()> {
    let (description, extent, block) =
        (&kernel.description, shape.extent, shape.block.map(|it| it as usize));
    let launch = Launch {
        kernel,
        shape,
        inputs,
        panics: Panics::new(&description.name),
        news: Mutex::new(std::mem::take(news)),
        sanitizer: sanitizes.then(Mutex::default),
    };
    let has_items = description.parameters.iter().any(|parameter| parameter.kind.is_item());
    let tile = [block[0] * if has_items { BLOCKS_PER_ITEM_ROW } else { 1 }, block[1], block[2]];
    let [columns, rows, layers] = array::from_fn(|axis| extent[axis].div_ceil(tile[axis]));
    let run_tile = |index: usize| {
        let position = [index % columns, index / columns % rows, index / columns / rows];
        let start: [_; 3] = array::from_fn(|axis| position[axis] * tile[axis]);
        let end = array::from_fn(|axis| {
            (start[axis] + tile[axis]).min(if has_items { extent[axis] } else { usize::MAX })
        });
        launch.run(start, end)
    };
    let (tiles, goes_on) = (0..columns * rows * layers, |_: &usize| !launch.panics.are_too_many());
    // A waiting worker steals jobs, and one of those could want the device that we hold.
    let outcome = match sanitizes || rayon::current_thread_index().is_some() {
        true => tiles.take_while(goes_on).try_for_each(run_tile),
        false => tiles.into_par_iter().take_any_while(goes_on).try_for_each(run_tile),
    };
    *news = launch.news.into_inner().unwrap_or_else(PoisonError::into_inner);
    let findings = launch
        .sanitizer
        .map(|it| it.into_inner().unwrap_or_else(PoisonError::into_inner).findings());
    let panic = launch.panics.into_first().map(|panic| Error::Panic(panic.into()));
    // A race is more likely the cause of a panic than its effect.
    news.failure = match findings {
        Some(mut findings) if !findings.is_empty() => {
            findings.extend(panic.map(|panic| format!("then {panic}")));
            Some(Error::Sanitizer { kernel: description.name.clone(), findings })
        }
        _ => panic,
    };
    outcome
}

impl Launch<'_> {
    fn run(&self, start: [usize; 3], end: [usize; 3]) -> Result<()> {
        let mut shared = vec![0u128; self.shape.shared_bytes / size_of::<u128>()];
        let shared = shared.as_mut_ptr().cast::<u8>();
        let raw = |input: &Input| {
            let (pointer, length) = match *input {
                Input::Value(bytes) => (bytes.as_ptr().cast_mut().cast(), 0),
                Input::Buffer { address, length } => (pointer(address), length),
                Input::Shared { offset, length } => (shared.wrapping_add(offset), length),
                Input::Image { image, size } => (pointer(image), pack_size(size)),
            };
            RawArgument { pointer, length }
        };
        let block =
            Block { launch: self, arguments: self.inputs.iter().map(raw).collect(), start, end };
        block.watch(Sanitizer::begin_block);
        // SAFETY: it only erases the lifetime, and the variable is cleared before that ends.
        let erased = unsafe {
            std::mem::transmute::<NonNull<dyn scheduler::Block + '_>, NonNull<dyn scheduler::Block>>(
                NonNull::from(&block),
            )
        };
        let shape = scheduler::Shape {
            block: self.shape.block.map(|it| it as usize),
            extent: self.shape.extent,
        };
        let mark_running = |is_running: bool| {
            WORKER.with(|worker| {
                worker.block.set(is_running.then_some(erased));
                worker.shape.set(is_running.then_some(shape));
                worker.is_watched.set(is_running && self.sanitizer.is_some());
            })
        };
        mark_running(true);
        let outcome = match self.kernel.description.cooperates {
            true => coroutines::run(&block),
            false => Ok(()).inspect(|()| block.run_in_turn()),
        };
        mark_running(false);
        outcome
    }
}

impl Block<'_> {
    fn rows(&self) -> impl Iterator<Item = [usize; 2]> {
        let Self { start, end, .. } = *self;
        (start[2]..end[2]).flat_map(move |z| (start[1]..end[1]).map(move |y| [y, z]))
    }

    pub fn positions(&self) -> impl Iterator<Item = [usize; 3]> {
        self.rows().flat_map(|[y, z]| (self.start[0]..self.end[0]).map(move |x| [x, y, z]))
    }

    /// Runs the threads that [`worker::start_run`] has named. Returns whether one panicked.
    pub fn enter(&self) -> bool {
        // SAFETY: the promise of `run_all`'s caller.
        self.launch.panics.catch(|| unsafe { (self.launch.kernel.native)(self.arguments.as_ptr()) })
    }

    /// Calls `action` if the sanitizer runs.
    pub fn watch(&self, action: impl FnOnce(&mut Sanitizer)) {
        if let Some(sanitizer) = &self.launch.sanitizer {
            action(&mut sanitizer.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }

    fn run_in_turn(&self) {
        for [y, z] in self.rows() {
            let mut x = self.start[0];
            while x < self.end[0] {
                worker::start_run([x, y, z], self.end[0] - x);
                x = if self.enter() { worker::position()[0] + 1 } else { self.end[0] };
            }
        }
    }
}

impl scheduler::Block for Block<'_> {
    fn wait(&self, wait: Wait, place: Place) -> Option<Lanes> {
        assert!(
            self.launch.kernel.description.cooperates,
            "this kernel waits for other threads on the CPU only; choose code by `dcompute::target()`, not by `cfg`"
        );
        // SAFETY: so its threads are coroutines.
        unsafe { coroutines::suspend(wait, place) }
    }

    fn print(&self, line: std::fmt::Arguments) {
        let line = format!("{line}\n");
        let mut news = self.launch.news.lock().unwrap_or_else(PoisonError::into_inner);
        match news.output.len() + line.len() <= OUTPUT_BYTES {
            true => news.output.extend(line.as_bytes()),
            false => news.lost_lines = news.lost_lines.saturating_add(1),
        }
    }

    fn observe(&self, access: Access) {
        self.watch(|sanitizer| sanitizer.access(access));
    }

    fn observe_fence(&self) {
        self.watch(Sanitizer::fence);
    }
}
