//! Keeps a kernel's barriers where they are, if all threads of a block take one path through them.
//!
//! A barrier is undefined unless the whole block reaches it, but a thread may panic or return first.
//! Such a thread goes on along the path here, and skips the code between the barriers. A kernel whose
//! path may differ among threads is left to [`crate::spirv::passes::barriers`], which is slower.

mod dead;
mod plan;
mod rewrite;
mod scope;

use crate::analysis::{graph::Graph, loops::Loops};
use crate::intrinsic::Native;
use crate::ir::{Builder, Op, Slot, Value};
use crate::passes::{panics::skip, suspend::hoist_locals};
use crate::spirv::calls::{ALIGNED_BARRIER, SHARED_BARRIER};
use crate::{error::Result, job::Job};
use plan::Plan;

pub fn run(job: &mut Job) -> Result<()> {
    let meets = [Native::Barrier, Native::Converge]
        .into_iter()
        .any(|meeting| !job.module.calls_to(meeting).is_empty());
    if !meets || job.is_huge() {
        return Ok(());
    }
    let name = if scope::orders_global_memory(job) { ALIGNED_BARRIER } else { SHARED_BARRIER };
    let may_repeat = !Graph::of(job.kernel()).latches().is_empty();
    let is_aligned =
        may_repeat && attempt(job, Skipping::Together)? || attempt(job, Skipping::Apart)?;
    if !is_aligned {
        return Ok(());
    }
    job.module.calls_to(Native::Converge).into_iter().for_each(Value::erase);
    for barrier in job.module.calls_to(Native::Barrier) {
        let builder = Builder::before(barrier);
        let aligned = builder.call_named(name, builder.void(), &[]);
        aligned.callee().add_attributes(Slot::Function, &["convergent", "nomerge"]);
        barrier.erase();
    }
    Ok(())
}

/// How the threads of a block learn that an earlier launch has panicked.
#[derive(Clone, Copy, PartialEq)]
enum Skipping {
    /// They agree at a barrier. If none can then leave the path early, its loops need no tests at all.
    Together,
    /// Each reads the report, which a launch on another stream may write meanwhile.
    Apart,
}

/// Leaves the kernel as it was, unless it succeeds.
fn attempt(job: &mut Job, skipping: Skipping) -> Result<bool> {
    let original = job.module.duplicate();
    job.llvm("function(lower-switch,unreachableblockelim,loop-simplify)")?;
    let is_aligned = align(job, skipping).is_some();
    if !is_aligned {
        job.module = original;
    }
    Ok(is_aligned)
}

fn align(job: &Job, skipping: Skipping) -> Option<()> {
    let kernel = job.kernel();
    let loops = Loops::of(kernel)?;
    let is_repeated = |call: &Value| loops.around(call.block()).next().is_some();
    let verdict = match skipping {
        Skipping::Together => {
            let barrier = job.module.calls_to(Native::Barrier).into_iter().find(is_repeated)?;
            Some(skip::share_verdict(job, |b| _ = b.copy(barrier))?)
        }
        Skipping::Apart => None,
    };
    // Structured control flow has merged outside loops, and where each round of a lone loop passes.
    let is_merged = |call: &Value| match *Vec::from_iter(loops.around(call.block())) {
        [] => true,
        [only] => loops.dominates(call.block(), only.latch),
        _ => false,
    };
    let gatherings =
        job.module.calls_to(Native::Converge).into_iter().filter(|call| !is_merged(call));
    let barriers = job.module.calls_to(Native::Barrier);
    let meetings = Vec::from_iter(barriers.iter().copied().chain(gatherings));
    if barriers.is_empty() {
        return meetings.is_empty().then_some(());
    }
    separate(kernel, &meetings);
    let plan =
        Plan::of(kernel, &Vec::from_iter(meetings.iter().map(|call| call.block())), verdict)?;
    let has_deaths = plan.stretches.iter().any(|stretch| !plan.tail_of(stretch).is_empty());
    (skipping == Skipping::Apart || !has_deaths).then_some(())?;
    rewrite::follow(job, &plan, &barriers, &meetings)
}

/// Splits blocks and edges as [`Plan::of`] needs them.
fn separate(kernel: Value, meetings: &[Value]) {
    let split = |place: Value| Builder::at_end(place.split_before()).jump(place.block());
    for block in kernel.blocks() {
        let last = block.terminator();
        split(block.body_start());
        if block.successors().len() > 1 {
            split(last);
        }
    }
    hoist_locals(kernel, kernel);
    for &meeting in meetings {
        split(meeting);
        split(meeting.next_instruction());
    }
    for block in kernel.blocks().into_iter().filter(|block| block.successors().len() > 1) {
        debug_assert!(block.terminator().is(Op::Branch), "switches are lowered");
        (0..2).for_each(|side| block.split_edge(side));
    }
}
