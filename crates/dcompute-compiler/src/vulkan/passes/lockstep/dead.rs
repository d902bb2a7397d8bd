//! Ends a block whose threads have all panicked or returned, since it might loop forever otherwise.
//!
//! The last thread to go publishes how many polls it has passed. The others read that after the same
//! barrier, so all leave together.

use crate::analysis::loops::Loops;
use crate::ir::{AtomicOp, Block, Builder, Ordering, SHARED, Test, Value};
use crate::job::Job;
use crate::passes::{intrinsics::threads_per_block, suspend::new_slot};

const RELAXED: Ordering = Ordering::LLVMAtomicOrderingMonotonic;
/// Rounds count in twos, so none is taken for this.
const NOT_YET: u64 = 1;

/// For each loop around one of `meetings`, a barrier that every round passes. One is added if need be.
pub fn barriers_to_poll_at(kernel: Value, barriers: &[Value], meetings: &[Value]) -> Vec<Value> {
    let loops = Loops::of(kernel).expect("splitting keeps the form of loops");
    let mut chosen = Vec::<Value>::new();
    for this in loops.all.iter().rev() {
        let is_inside = |call: &Value| loops.contains(this, call.block());
        let is_passed =
            |call: &&Value| is_inside(call) && loops.dominates(call.block(), this.latch);
        if meetings.iter().any(is_inside) && !chosen.iter().any(|call| is_passed(&call)) {
            let add = || Builder::before(this.header.terminator()).copy(barriers[0]);
            chosen.push(barriers.iter().find(is_passed).copied().unwrap_or_else(add));
        }
    }
    chosen
}

pub struct Count {
    /// How many threads have gone.
    gone: Value,
    last_round: Value,
    round: Value,
    threads: Value,
}

impl Count {
    /// Starts it in the entry block.
    pub fn new(job: &Job, barrier: Value) -> Self {
        let b = Builder::before(job.kernel().entry_block().terminator());
        let [gone, last_round] = [0, NOT_YET].map(|first| {
            let variable = job.module.add_variable(b.int(32), SHARED).with_align(4);
            b.store(b.i32(first), variable).with_ordering(RELAXED);
            variable
        });
        let round = new_slot(job.kernel(), b.int(32));
        b.store(b.i32(0), round);
        b.copy(barrier);
        Self { gone, last_round, round, threads: threads_per_block(&b, job.signature.block) }
    }

    /// Counts the thread that reaches `place`.
    pub fn depart(&self, place: Value) {
        let b = Builder::before(place);
        let earlier = b.atomic(AtomicOp::LLVMAtomicRMWBinOpAdd, self.gone, b.i32(1));
        let is_last = b.compare(Test::Eq, b.add(earlier, 1), self.threads);
        place.choose_before(&[is_last], |b, arm| {
            let publish = || b.store(b.load(b.int(32), self.round), self.last_round);
            (arm == 0).then(|| publish().with_ordering(RELAXED))
        });
    }

    /// Goes to `leave` after `barrier` if all have gone.
    pub fn poll(&self, barrier: Value, is_alive: impl Fn(&Builder) -> Value, leave: Block) {
        let rest = barrier.next_instruction();
        let b = Builder::at_end(rest.split_before());
        let (round, test) = (b.load(b.int(32), self.round), rest.block().new_before());
        b.store(b.add(round, 2), self.round);
        b.branch(is_alive(&b), rest.block(), test);
        b.move_to_end(test);
        let last_round = b.load(b.int(32), self.last_round).with_ordering(RELAXED);
        b.branch(b.compare(Test::Eq, last_round, round), leave, rest.block());
    }
}
