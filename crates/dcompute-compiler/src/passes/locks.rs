//! Moves the release of a lock into the loop that takes the lock.
//!
//! The lanes of a subgroup that leave a loop wait at its end for the others. So a lane that takes a
//! lock, and would release it after the loop, waits for ever for the lanes that want the lock. Even if
//! the source releases it within the loop, LLVM sees that the lane then leaves, and moves the code out.
//! CUDA lets the lanes of a warp take turns, but not in a loop that `ptxas` can show to end.
//!
//! A lock shows as an atomic that is read in a loop, a *spin*, and written later. LLVM may have peeled
//! or unrolled the spin, so that several loops lead to one release. All of them, and the code up to the
//! release, become the body of one new loop. A spin's back edge ends an iteration of the new loop,
//! whose next iteration resumes at the spin's header:
//!
//! ```text
//! if !try_lock() {                    state = START;
//!     while !try_lock() {}            while state != DONE {
//! }                             =>        let is_taken = if state == START { try_lock() } else { .. };
//! work();                                 if is_taken { work(); unlock(); state = DONE } else { state = SPIN }
//! unlock();                           }
//! ```
//!
//! An opaque zero is added to each state, so that no driver can undo this.

use crate::analysis::loops::{Loop, Loops};
use crate::ir::{Block, Builder, Op, Test, Value};
use crate::passes::launch_header::opaque_zero;
use crate::passes::suspend::{demote, new_slot};
use crate::{error::Result, job::Job};
use rustc_hash::{FxHashMap, FxHashSet};

const START: u64 = 0;
const DONE: u64 = 1;
const FIRST_SPIN: u64 = 2;

/// The code that becomes one loop.
struct Section<'a> {
    /// It begins at this block's terminator, which dominates all of it.
    start: Block,
    spins: Vec<&'a Loop>,
    release: Value,
    /// The blocks on the paths from `start` to the release, without `start`.
    blocks: FxHashSet<Block>,
}

pub fn run(job: &mut Job) -> Result<()> {
    // Each step replaces loops by one that holds one more release.
    while !candidates(job.kernel()).is_empty() {
        job.llvm("function(unreachableblockelim,loop-simplify)")?;
        let Some(loops) = Loops::of(job.kernel()) else { break };
        let mut candidates = candidates(job.kernel()).into_iter();
        let section =
            candidates.find_map(|(release, reads)| Section::find(&loops, release, &reads));
        let Some(section) = section else { break };
        section.make_loop(job.kernel());
        job.llvm("function(mem2reg)")?;
    }
    Ok(())
}

/// Each atomic write, with the other blocks that read its address atomically and use the result.
fn candidates(kernel: Value) -> Vec<(Value, Vec<Block>)> {
    let atomics = kernel.instructions().into_iter().filter(|access| access.is_atomic());
    let atomics = Vec::from_iter(atomics.filter_map(|it| Some((it, it.accessed_pointer()?))));
    let mut readers = FxHashMap::<Value, Vec<Block>>::default();
    for &(read, pointer) in atomics.iter().filter(|(access, _)| access.is_used()) {
        readers.entry(pointer).or_default().push(read.block());
    }
    let with_readers = |&(write, pointer): &(Value, Value)| {
        let others = readers.get(&pointer)?.iter().copied().filter(|&it| it != write.block());
        Some((write, Vec::from_iter(others))).filter(|(_, others)| !others.is_empty())
    };
    atomics.iter().filter(|(access, _)| !access.is(Op::Load)).filter_map(with_readers).collect()
}

impl<'a> Section<'a> {
    /// Gives `None` if no spin leads to `release` within one iteration of the loops around it, or if
    /// the section waits for other threads, which would then wait in different iterations.
    fn find(loops: &'a Loops, release: Value, readers: &[Block]) -> Option<Self> {
        let (last, outer) = (release.block(), loops.around(release.block()).next());
        let top = outer.map_or(last.function().entry_block(), |outer| outer.header);
        let inner = |block| loops.around(block).take_while(|this| !loops.contains(this, last));
        let earlier = loops.blocks_between(top, last);
        let readers = readers.iter().filter(|reader| earlier.contains(reader));
        let headers = readers.flat_map(|&reader| inner(reader)).map(|spin| spin.header);
        let spins = loops.in_order(&headers.collect());
        if spins.is_empty() {
            return None;
        }
        let mut start =
            spins.iter().fold(last, |all, spin| loops.common_dominator(all, spin.entry));
        while let Some(around) = inner(start).last() {
            start = around.entry;
        }
        let blocks = loops.blocks_between(start, last);
        let waits = |block: &Block| {
            block
                .instructions()
                .into_iter()
                .take_while(|&it| it != release)
                .any(Value::is_convergent)
        };
        (!blocks.iter().any(waits)).then_some(Self { start, spins, release, blocks })
    }

    fn make_loop(self, kernel: Value) {
        let Self { start, spins, release, mut blocks } = self;
        // Splitting leaves the second half in the old block.
        let (before, after) = (start.terminator().split_before(), release.block());
        let released = release.next_instruction().split_before();
        blocks.remove(&after);
        blocks.insert(released);

        let (header, latch) = (start.new_before(), after.new_before());
        let b = Builder::at_end(before);
        let (state, zero) = (new_slot(kernel, b.int(32)), b.resize(opaque_zero(&b, 0), 32));
        let go = |from, number: u64, to| {
            let b = Builder::at_end(from);
            b.store(b.add(zero, number), state);
            b.jump(to);
        };
        go(before, START, header);
        go(released, DONE, latch);
        b.move_to_end(latch);
        b.branch(b.compare(Test::Eq, b.load(b.int(32), state), DONE), after, header);
        b.move_to_end(header);
        let dispatch = b.switch(b.load(b.int(32), state), start);
        for (number, spin) in (FIRST_SPIN..).zip(spins) {
            let back_edge = spin.latch.successors().iter().position(|&next| next == spin.header);
            let back_edge = back_edge.expect("a latch has one");
            spin.latch.split_edge(back_edge);
            dispatch.add_case(b.i32(number), spin.latch.successors()[back_edge]);
            let pause = latch.new_before();
            spin.latch.set_successor(back_edge, pause);
            go(pause, number, latch);
        }

        // A resumed iteration passes none of the section's earlier definitions.
        for value in kernel.instructions().into_iter().filter(|it| blocks.contains(&it.block())) {
            let leaves_block = |user: &Value| user.is(Op::Phi) || user.block() != value.block();
            if value.users().iter().any(leaves_block) {
                demote(value, kernel);
            }
        }
    }
}
