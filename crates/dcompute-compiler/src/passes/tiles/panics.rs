//! Keeps the threads of a tile kernel's block together when some of them panic.
//!
//! Outside closures the whole block panics at once. In a closure a thread may panic alone, and it then sets a flag in
//! shared memory and returns. If the others could go on to a barrier or a tensor core's instruction, they first meet,
//! read the flag, and all leave if it is set. If no closure needs that, every barrier is reached by the whole block.

use super::reached_from;
use crate::intrinsic::{Native, Tiles};
use crate::ir::{Builder, Ordering, SHARED, Test, Value};
use crate::passes::panics::{report::is_claim, skip};
use crate::{error::Result, job::Job};

const RELAXED: Ordering = Ordering::LLVMAtomicOrderingMonotonic;

fn barrier(b: &Builder) {
    b.call_intrinsic(Native::Barrier, &[]);
}

pub fn run(job: &mut Job) -> Result<()> {
    if !job.signature.has_tiles() {
        return Ok(());
    }
    let is_end = |call: Value| call.is_call_of(Tiles::LeaveClosures);
    let is_marker = |call: &Value| is_end(*call) || call.is_call_of(Tiles::EnterClosures);
    let needs_block = |call: Value| call.is_convergent() && !is_marker(&call);
    let mut roll_calls = Vec::new();
    for start in job.module.calls_to(Tiles::EnterClosures) {
        let within = reached_from(start, is_end);
        if within.iter().any(|&it| is_claim(it)) {
            roll_calls.extend(within.into_iter().filter(|&it| is_end(it)));
        }
    }
    let instructions = job.kernel().instructions();
    let is_needed = |end: &Value| {
        roll_calls.contains(end) && reached_from(*end, needs_block).into_iter().any(needs_block)
    };
    let roll_calls = Vec::from_iter(instructions.iter().copied().filter(is_needed));
    if !roll_calls.is_empty() {
        call_rolls(job, &roll_calls);
    }
    if instructions.iter().any(|&it| needs_block(it)) {
        skip::share_verdict(job, barrier);
    }
    instructions.into_iter().filter(is_marker).for_each(Value::erase);
    for call in job.module.calls_to(Native::Barrier).into_iter().filter(|_| roll_calls.is_empty()) {
        call.replace_and_erase(Builder::before(call).call_intrinsic(Native::AlignedBarrier, &[]));
    }
    Ok(())
}

/// Has the block leave at each of `places` if one of its threads has panicked.
fn call_rolls(job: &Job, places: &[Value]) {
    let (kernel, word) = (job.kernel(), job.module.constants().int(32));
    let flag = job.module.add_variable(word, SHARED).with_align(4);
    // The barrier for the verdict comes next.
    let b = Builder::before(skip::verdict(kernel).expect("the pass `skip-after-panic` has run"));
    b.store(word.zero(), flag).with_ordering(RELAXED);
    for claim in kernel.instructions().into_iter().filter(|&it| is_claim(it)) {
        b.move_before(claim);
        b.store(word.constant(1), flag).with_ordering(RELAXED);
        b.call_intrinsic(Native::FenceBlock, &[]);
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
}
