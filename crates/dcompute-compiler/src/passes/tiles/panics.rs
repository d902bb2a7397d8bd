//! Keeps the threads of a tile kernel's block together when some of them panic.
//!
//! Outside closures the whole block panics at once. In a closure a thread may panic alone, and it then sets a flag in
//! shared memory. If the others could go on to a barrier or a tensor core's instruction, they first hold a *roll call*:
//! they meet, read the flag, and all leave if it is set.
//!
//! A thread that has panicked goes to the roll call too, so every barrier is reached by the whole block. Where it
//! cannot, it returns, and the kernel keeps the barriers of a kernel of threads.

use super::closures::{Closures, is_end};
use super::reached_from;
use crate::analysis::graph::{Graph, predecessors};
use crate::intrinsic::{Native, Tiles};
use crate::ir::{Builder, Ordering, SHARED, Test, Value};
use crate::passes::panics::{report::is_claim, skip};
use crate::{error::Result, job::Job};

const RELAXED: Ordering = Ordering::LLVMAtomicOrderingMonotonic;
/// The most instructions that the copies of the code after panics may have together.
const MAX_COPIED: usize = 20_000;

fn barrier(b: &Builder) {
    b.call_intrinsic(Native::Barrier, &[]);
}

fn is_marker(call: Value) -> bool {
    is_end(call) || call.is_call_of(Tiles::EnterClosures)
}

fn needs_block(call: Value) -> bool {
    call.is_convergent() && !is_marker(call)
}

pub fn run(job: &mut Job) -> Result<()> {
    if !job.signature.has_tiles() {
        return Ok(());
    }
    let (graph, mut roll_calls) = (Graph::of(job.kernel()), Vec::new());
    let ways_in = predecessors(&graph.successors);
    let (mut rejoining, mut is_aligned) = (Vec::new(), true);
    for start in graph.instructions().into_iter().filter(|it| it.is_call_of(Tiles::EnterClosures)) {
        let within = reached_from(start, is_end);
        let meets_later =
            |end: &Value| reached_from(*end, needs_block).into_iter().any(needs_block);
        let ends =
            Vec::from_iter(within.iter().copied().filter(|&it| is_end(it)).filter(meets_later));
        if ends.is_empty() {
            continue;
        }
        let may_panic = within.iter().any(|&it| is_claim(it));
        // A shuffle waits for each lane that has not returned.
        let has_shuffle = within.iter().any(|&it| needs_block(it));
        match Closures::of(start, &within, &graph, &ways_in).filter(|_| !(may_panic && has_shuffle))
        {
            Some(closures) => rejoining.extend(may_panic.then_some(closures)),
            None => is_aligned = false,
        }
        let is_new = |end: &Value| may_panic && !roll_calls.contains(end);
        roll_calls.extend(Vec::from_iter(ends.into_iter().filter(is_new)));
    }
    let copied = rejoining.iter().flat_map(|it| &it.tail).flat_map(|it| it.instructions());
    is_aligned &= copied.count() <= MAX_COPIED;
    if !roll_calls.is_empty() {
        call_rolls(job, &roll_calls, is_aligned.then_some(rejoining))?;
    }
    let instructions = job.kernel().instructions();
    if instructions.iter().any(|&it| needs_block(it)) {
        skip::share_verdict(job, barrier);
    }
    instructions.into_iter().filter(|&it| is_marker(it)).for_each(Value::erase);
    for call in job.module.calls_to(Native::Barrier).into_iter().filter(|_| is_aligned) {
        call.replace_and_erase(Builder::before(call).call_intrinsic(Native::AlignedBarrier, &[]));
    }
    Ok(())
}

/// Has the block leave at each of `places` if one of its threads has panicked.
fn call_rolls(job: &Job, places: &[Value], rejoining: Option<Vec<Closures>>) -> Result<()> {
    let (kernel, word) = (job.kernel(), job.module.constants().int(32));
    let flag = job.module.add_variable(word, SHARED).with_align(4);
    // The barrier for the verdict comes next.
    let b = Builder::before(skip::verdict(kernel).expect("the pass `skip-after-panic` has run"));
    b.store(word.zero(), flag).with_ordering(RELAXED);
    let raise = |b: &Builder| _ = b.store(word.constant(1), flag).with_ordering(RELAXED);
    if let Some(all) = rejoining {
        all.into_iter().for_each(|closures| closures.rejoin(raise));
    } else {
        for claim in kernel.instructions().into_iter().filter(|&it| is_claim(it)) {
            b.move_before(claim);
            raise(&b);
            b.call_intrinsic(Native::FenceBlock, &[]);
        }
    }
    let leave = kernel.append_block();
    Builder::at_end(leave).ret(None);
    for &place in places {
        let b = Builder::at_end(place.split_before());
        barrier(&b);
        let found = b.load(word, flag).with_ordering(RELAXED);
        // Without this, a fast thread could panic in the next closure before a slow one has read the flag.
        barrier(&b);
        b.branch(b.compare(Test::Eq, found, 0), place.block(), leave);
    }
    job.llvm("function(unreachableblockelim)")
}
