//! Makes all threads of a block reach the same barrier, unless an earlier pass has done so.
//!
//! In SPIR-V a barrier is undefined unless the whole block reaches it, but a thread may panic or
//! return first. So the kernel becomes a coroutine inside one loop with one barrier:
//!
//! ```text
//! loop {
//!     if state != DONE { run from `state` to the next barrier, or to the end }
//!     barrier;
//!     if state == DONE && last_round == round { return }
//!     round += 1
//! }
//! ```
//!
//! The last thread to finish publishes its round as `last_round`. Each thread reads that after
//! the same barrier, so all leave together.
//!
//! Lanes of a subgroup are together only where structured control flow has merged. So to converge, a
//! thread is suspended too, and resumed in the next round of a loop that lies within that one.
//!
//! Resuming in the middle of a loop would give it a second entry. So a loop that may go round without
//! being suspended is suspended at its end too, and resumed at once.

use crate::analysis::graph::{Graph, predecessors};
use crate::intrinsic::Native;
use crate::ir::{AtomicOp, Block, Builder, Op, SHARED, Slot, Test, Value};
use crate::passes::intrinsics::threads_per_block;
use crate::passes::suspend::{Registers, cut, new_slot};
use crate::spirv::calls::{Action, Place};
use crate::{error::Result, job::Job};
use rustc_hash::FxHashSet;

const DONE: u64 = u32::MAX as u64;

/// Which threads read `last_round` after each barrier.
#[derive(Clone, Copy)]
pub enum Readers {
    Finished,
    /// Then no branch between the barrier and the loop's head differs among threads.
    All,
}

pub fn run(job: &mut Job, readers: Readers) -> Result<()> {
    let kernel = job.kernel();
    drop_needless_convergence(kernel);
    let instructions = kernel.instructions();
    let is_meeting =
        |&call: &Value| call.is_call_of(Native::Barrier) || call.is_call_of(Native::Converge);
    let meetings: Vec<_> = instructions.iter().copied().filter(is_meeting).collect();
    if meetings.is_empty() {
        return Ok(());
    }
    let barrier =
        meetings.iter().find(|&&call| call.is_call_of(Native::Barrier)).map(|call| call.callee());

    let entry = hoist_invariants(kernel, &instructions);
    let mark_end = |block: Block| {
        let builder = Builder::before(block.terminator());
        builder.call_named("go_round", builder.void(), &[])
    };
    let loop_ends =
        Vec::from_iter(ends_of_bypassing_loops(kernel, &meetings).into_iter().map(mark_end));
    let suspensions =
        cut(kernel, &[meetings, loop_ends].concat(), kernel, |value| value.block() == entry);
    let (b, start) = (Builder::at_end(entry), entry.successors()[0]);
    let state = new_slot(kernel, b.int(32));
    let [gather, dispatch, rejoin] = [(); 3].map(|()| kernel.append_block());
    entry.terminator().erase();
    b.move_to_end(entry);
    b.store(b.i32(0), state);
    let wait = barrier.map(|barrier| loop_over_barriers(job, barrier, state, gather, readers));
    if wait.is_none() {
        b.jump(gather);
    }
    b.move_to_end(gather);
    b.jump(dispatch);
    b.move_to_end(rejoin);
    b.jump(gather);

    b.move_to_end(dispatch);
    let switch = b.switch(b.load(b.int(32), state), start);
    let mut registers = Registers::default();
    for (number, suspension) in (1..).zip(suspensions) {
        suspension.carry(&mut registers, kernel);
        switch.add_case(b.i32(number), suspension.resume);
        b.move_to_end(suspension.call.block());
        b.store(b.i32(number), state);
        b.jump(match wait {
            Some(wait) if suspension.call.is_call_of(Native::Barrier) => wait,
            _ if suspension.call.is_call_of(Native::Converge) => rejoin,
            _ => dispatch,
        });
        suspension.call.erase();
    }
    job.llvm("function(unreachableblockelim,mem2reg,dce)")
}

/// Lanes are together at the kernel's start and after any meeting, until they branch.
fn drop_needless_convergence(kernel: Value) {
    for block in kernel.blocks() {
        let mut are_together = block == kernel.entry_block();
        for instruction in block.instructions() {
            let converges = instruction.is_call_of(Native::Converge);
            let is_needless = converges && are_together;
            are_together |= converges || instruction.is_call_of(Native::Barrier);
            if is_needless {
                instruction.erase();
            }
        }
    }
}

/// Ends the entry block in the outer loop, whose body begins at `body`. Gives the block that waits.
fn loop_over_barriers(
    job: &Job,
    barrier: Value,
    state: Value,
    body: Block,
    readers: Readers,
) -> Block {
    let kernel = job.kernel();
    let (b, instructions) = (Builder::at_end(kernel.entry_block()), kernel.instructions());
    let round = new_slot(kernel, b.int(32));
    let control = job.module.add_variable(b.int(32).array(2), SHARED);
    let [finished, last_round] =
        [0, 1].map(|index| Place::Element { array: control, index: b.i32(index) });
    let [head, finish, publish, wait, poll, leave] = [(); 6].map(|()| kernel.append_block());

    finished.access(&b, Action::AtomicStore, 32, &[b.i32(0)]);
    last_round.access(&b, Action::AtomicStore, 32, &[b.i32(DONE)]);
    b.store(b.i32(0), round);
    b.call(barrier, &[]);
    b.jump(head);

    let is_done = || b.compare(Test::Eq, b.load(b.int(32), state), DONE);
    b.move_to_end(head);
    let this_round = b.load(b.int(32), round);
    b.store(b.add(this_round, 1), round);
    b.branch(is_done(), wait, body);

    for last in
        instructions.into_iter().filter(|last| last.is(Op::Return) || last.is(Op::Unreachable))
    {
        Builder::before(last).jump(finish);
        last.erase();
    }

    b.move_to_end(finish);
    b.store(b.i32(DONE), state);
    let earlier =
        finished.access(&b, Action::Modify(AtomicOp::LLVMAtomicRMWBinOpAdd), 32, &[b.i32(1)]);
    let others = b.sub(threads_per_block(&b, job.signature.block), 1);
    b.branch(b.compare(Test::Eq, earlier, others), publish, wait);
    // Rounds count modulo 2^31, so that none is taken for "not yet".
    let mark = || b.and(this_round, DONE >> 1);
    b.move_to_end(publish);
    last_round.access(&b, Action::AtomicStore, 32, &[mark()]);
    b.jump(wait);

    b.move_to_end(wait);
    b.call(barrier, &[]);
    match readers {
        Readers::Finished => b.branch(is_done(), poll, head),
        Readers::All => b.jump(poll),
    };
    b.move_to_end(poll);
    b.branch(
        b.compare(Test::Eq, last_round.access(&b, Action::AtomicLoad, 32, &[]), mark()),
        leave,
        head,
    );
    b.move_to_end(leave);
    b.ret(None);
    wait
}

/// The blocks that close a loop which holds one of `barriers`, yet need not pass any on the way.
fn ends_of_bypassing_loops(kernel: Value, barriers: &[Value]) -> Vec<Block> {
    let graph = Graph::of(kernel);
    let waiting = FxHashSet::from_iter(barriers.iter().map(|call| call.block()));
    let predecessors = predecessors(&graph.successors);
    let bypasses = |header: usize, end: usize| {
        let (mut seen, mut unvisited) = (FxHashSet::from_iter([end]), vec![end]);
        let (mut has_barrier, mut has_bypass) = (false, false);
        while let Some(node) = unvisited.pop() {
            if waiting.contains(&graph.blocks[node]) {
                has_barrier = true;
            } else if node == header {
                has_bypass = true;
            } else {
                unvisited.extend(predecessors[node].iter().filter(|&&from| seen.insert(from)));
            }
        }
        has_barrier && has_bypass
    };
    let is_end = |&node: &usize| {
        graph.successors[node].iter().any(|&header| header <= node && bypasses(header, node))
    };
    (0..graph.blocks.len()).filter(is_end).map(|node| graph.blocks[node]).collect()
}

/// Moves what needs only parameters, ids and constants to a new entry block, where it stays outside
/// the loop and need not be saved.
fn hoist_invariants(kernel: Value, instructions: &[Value]) -> Block {
    let is_movable = |instruction: Value| match instruction.op() {
        Some(Op::Call) => instruction.callee().has_attribute(Slot::Function, "speculatable"),
        Some(Op::Add | Op::Mul | Op::Shl | Op::Or | Op::ZExt | Op::Trunc) => true,
        _ => false,
    };
    let old_entry = kernel.entry_block();
    let builder = Builder::at_end(old_entry.new_before());
    builder.jump(old_entry);
    let end = kernel.entry_block().terminator();
    builder.move_before(end);
    for &instruction in instructions {
        let is_ready = |input: Value| !input.is_instruction() || input.block() == end.block();
        if is_movable(instruction) && instruction.operands().all(is_ready) {
            builder.adopt(instruction);
        }
    }
    end.block()
}
