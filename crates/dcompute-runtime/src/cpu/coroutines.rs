//! Runs a block whose threads wait for each other, as one coroutine each.
//!
//! Subgroups take turns. Each runs, with its lanes meeting among themselves, until all of them have
//! ended or reached a barrier.

use super::{block::Block, stacks::Loan};
use crate::Result;
use corosensei::{Coroutine, CoroutineResult, Yielder, stack::DefaultStack};
use dcompute::__private::scheduler::{Lanes, Place, SUBGROUP_SIZE, Wait};
use std::{array, cell::Cell, mem::discriminant, ptr};

type Suspender = Yielder<Option<Lanes>, (Wait, Place)>;

thread_local! {
    static YIELDER: Cell<*const Suspender> = const { Cell::new(ptr::null()) };
}

struct Thread {
    position: [usize; 3],
    /// It returns whether it panicked.
    coroutine: Coroutine<Option<Lanes>, (Wait, Place), bool>,
    waits: Option<(Wait, Place)>,
    has_panicked: bool,
}

impl Thread {
    fn resume(&mut self, lanes: Option<Lanes>) {
        super::worker::start_run(self.position, 1);
        match self.coroutine.resume(lanes) {
            CoroutineResult::Yield(wait) => self.waits = Some(wait),
            CoroutineResult::Return(has_panicked) => {
                (self.waits, self.has_panicked) = (None, has_panicked)
            }
        }
    }

    fn waits_for_lanes(&self) -> Option<(Wait, Place)> {
        self.waits.filter(|(wait, _)| *wait != Wait::Barrier)
    }
}

/// # Safety
/// It must be called from a thread that [`run`] runs.
pub unsafe fn suspend(wait: Wait, place: Place) -> Option<Lanes> {
    // SAFETY: each coroutine sets its yielder when it starts or resumes.
    let yielder = unsafe { &*YIELDER.get() };
    let lanes = yielder.suspend((wait, place));
    YIELDER.set(yielder);
    lanes
}

pub fn run(block: &Block) -> Result<()> {
    let mut loan = Loan::take(block.positions().count())?;
    let places = block.positions().zip(loan.stacks.drain(..));
    let mut threads = Vec::from_iter(places.map(|(position, stack)| spawn(block, position, stack)));
    loop {
        threads.chunks_mut(SUBGROUP_SIZE).for_each(|lanes| run_to_barrier(block, lanes));
        if threads.iter().all(|thread| thread.waits.is_none()) {
            break;
        }
        let healthy = threads.iter().filter(|thread| !thread.has_panicked);
        let stops = healthy.map(|thread| (thread.position, thread.waits.map(|(_, place)| place)));
        block.watch(|sanitizer| sanitizer.barrier(&Vec::from_iter(stops)));
    }
    loan.stacks.extend(threads.into_iter().map(|thread| thread.coroutine.into_stack()));
    Ok(())
}

fn spawn(block: &Block, position: [usize; 3], stack: DefaultStack) -> Thread {
    let body = move |yielder: &Suspender, _| {
        YIELDER.set(yielder);
        block.enter()
    };
    // SAFETY: the coroutine ends or is dropped before `run` returns.
    let coroutine = unsafe { Coroutine::with_stack_unchecked(stack, body) };
    Thread { position, coroutine, waits: None, has_panicked: false }
}

fn run_to_barrier(block: &Block, lanes: &mut [Thread]) {
    lanes.iter_mut().filter(|lane| !lane.coroutine.done()).for_each(|lane| lane.resume(None));
    while let Some((wait, place)) = lanes.iter().find_map(Thread::waits_for_lanes) {
        let mut living = lanes.iter().filter_map(|lane| lane.waits);
        let agree = living.all(|(other, at)| {
            discriminant(&other) == discriminant(&wait) && (ptr::eq(at, place) || at == place)
        });
        let word = |lane: usize| match lanes.get(lane).and_then(|lane| lane.waits) {
            Some((Wait::Exchange(word), _)) => word,
            _ => 0,
        };
        let words = agree.then(|| array::from_fn(word));
        if wait == Wait::SubgroupBarrier {
            block.watch(|sanitizer| sanitizer.subgroup_barrier());
        }
        let waiting = lanes.iter_mut().filter(|lane| lane.waits_for_lanes().is_some());
        waiting.for_each(|lane| lane.resume(words));
    }
}
