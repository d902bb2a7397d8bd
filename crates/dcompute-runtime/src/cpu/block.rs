//! Spreads a launch's blocks over the workers, and is what a kernel sees of its block.

use super::worker::{self, WORKER};
use super::{Call, coroutines, panics::Panics, sanitizer::Sanitizer};
use crate::{Error, Result, command::Reports, lock};
use dcompute::__private::scheduler::{self, Access, Lanes, Place, Wait};
use dcompute_abi::{record::RawArgument, report::OUTPUT_BYTES};
use rayon::prelude::*;
use std::sync::{Mutex, PoisonError};
use std::{array, ptr::NonNull};

/// `#[item]` threads do not cooperate, so they run in rows of this many blocks, which vectorise.
const BLOCKS_PER_ITEM_ROW: usize = 16;

struct Launch<'a> {
    call: &'a Call,
    panics: Panics<'a>,
    reports: &'a Mutex<Reports>,
    sanitizer: Option<Mutex<Sanitizer>>,
}

/// One block, or one row of blocks of `#[item]` threads.
pub struct Block<'a> {
    launch: &'a Launch<'a>,
    arguments: Vec<RawArgument>,
    start: [usize; 3],
    end: [usize; 3],
}

/// Runs a launch to its end. What it prints goes to `reports`, and its failure is returned.
///
/// # Safety
/// The call's arguments must be valid.
pub unsafe fn run_all(call: &Call, reports: &Mutex<Reports>) -> Result<()> {
    let (description, extent, block) =
        (&call.kernel.description, call.shape.extent, call.shape.block.map(|it| it as usize));
    let sanitizer = call.sanitizes.then(Mutex::default);
    let launch = Launch { call, panics: Panics::new(&description.name), reports, sanitizer };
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
    let outcome = match call.sanitizes || tiles.len() == 1 {
        true => tiles.take_while(goes_on).try_for_each(run_tile),
        false => worker::pool()?
            .install(|| tiles.into_par_iter().take_any_while(goes_on).try_for_each(run_tile)),
    };
    let findings = launch
        .sanitizer
        .map(|it| it.into_inner().unwrap_or_else(PoisonError::into_inner).findings());
    let panic = launch.panics.into_first().map(|panic| Error::Panic(panic.into()));
    // A race is more likely the cause of a panic than its effect.
    match findings {
        Some(mut findings) if !findings.is_empty() => {
            findings.extend(panic.map(|panic| format!("then {panic}")));
            Err(Error::Sanitizer { kernel: description.name.clone(), findings })
        }
        _ => panic.map_or(outcome, Err),
    }
}

impl Launch<'_> {
    fn run(&self, start: [usize; 3], end: [usize; 3]) -> Result<()> {
        let mut shared = vec![0u128; self.call.shape.shared_bytes / size_of::<u128>()];
        let arguments = self.call.arguments(shared.as_mut_ptr().cast());
        let block = Block { launch: self, arguments, start, end };
        block.watch(Sanitizer::begin_block);
        // SAFETY: it only erases the lifetime, and the variable is cleared before that ends.
        let erased = unsafe {
            std::mem::transmute::<NonNull<dyn scheduler::Block + '_>, NonNull<dyn scheduler::Block>>(
                NonNull::from(&block),
            )
        };
        let shape = scheduler::Shape {
            block: self.call.shape.block.map(|it| it as usize),
            extent: self.call.shape.extent,
        };
        let mark_running = |is_running: bool| {
            WORKER.with(|worker| {
                worker.block.set(is_running.then_some(erased));
                worker.shape.set(is_running.then_some(shape));
                worker.is_watched.set(is_running && self.sanitizer.is_some());
            })
        };
        mark_running(true);
        let outcome = match self.call.kernel.description.cooperates {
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
        self.launch
            .panics
            .catch(|| unsafe { (self.launch.call.kernel.native)(self.arguments.as_ptr()) })
    }

    /// Calls `action` if the sanitizer runs.
    pub fn watch(&self, action: impl FnOnce(&mut Sanitizer)) {
        if let Some(sanitizer) = &self.launch.sanitizer {
            action(&mut lock(sanitizer));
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
            self.launch.call.kernel.description.cooperates,
            "this kernel waits for other threads on the CPU only; choose code by `dcompute::target()`, not by `cfg`"
        );
        // SAFETY: so its threads are coroutines.
        unsafe { coroutines::suspend(wait, place) }
    }

    fn print(&self, line: std::fmt::Arguments) {
        let line = format!("{line}\n");
        let mut reports = lock(self.launch.reports);
        match reports.output.len() + line.len() <= OUTPUT_BYTES {
            true => reports.output.extend(line.as_bytes()),
            false => reports.lost_lines = reports.lost_lines.saturating_add(1),
        }
    }

    fn observe(&self, access: Access) {
        self.watch(|sanitizer| sanitizer.access(access));
    }

    fn observe_fence(&self) {
        self.watch(Sanitizer::fence);
    }
}
