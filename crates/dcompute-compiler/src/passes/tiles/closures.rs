//! The code from an `enter_closures` to its `leave_closures`, in which the threads of a block may part.

use crate::analysis::graph::Graph;
use crate::intrinsic::Tiles;
use crate::ir::{Block, Builder, Copies, Op, Value};
use rustc_hash::FxHashSet;

pub fn is_end(call: Value) -> bool {
    call.is_call_of(Tiles::LeaveClosures)
}

/// Closures that have one way in and one way on. Those that share a subroutine with other code do not.
pub struct Closures {
    first: Block,
    end: Value,
    /// The later blocks that lead to `end`, without its own.
    body: Vec<Block>,
    /// The blocks after a panic.
    pub tail: Vec<Block>,
}

impl Closures {
    /// `start` is a call of `enter_closures`, and `within` is what it reaches up to an end. `graph` is the kernel's,
    /// and `ways_in` has the predecessors of each of its blocks.
    pub fn of(
        start: Value,
        within: &[Value],
        graph: &Graph,
        ways_in: &[Vec<usize>],
    ) -> Option<Self> {
        let mut markers =
            within.iter().filter(|&&it| is_end(it) || it.is_call_of(Tiles::EnterClosures));
        let end = markers.next().copied().filter(|&it| is_end(it) && markers.next().is_none())?;
        let first = start.block();
        let blocks =
            within.iter().filter(|it| **it == it.block().terminator()).map(|it| it.block());
        let blocks = Vec::from_iter(blocks.filter(|&block| block != first));
        let (mut leads_on, mut pending) = (FxHashSet::default(), vec![end.block()]);
        while let Some(block) = pending.pop() {
            if block != first && leads_on.insert(block) {
                pending
                    .extend(ways_in[graph.numbers[&block]].iter().map(|&from| graph.blocks[from]));
            }
        }
        let has_end = end.block() != first || blocks.is_empty();
        let (body, tail): (Vec<_>, _) = blocks.into_iter().partition(|it| leads_on.contains(it));
        (has_end && leads_on.len() <= body.len() + 1).then_some(Self { first, end, body, tail })
    }

    /// Makes a thread that has panicked run `mark` and go to the end, where it would have returned.
    /// What it has not computed is zero there. This may leave blocks that nothing leads to.
    pub fn rejoin(mut self, mark: impl FnOnce(&Builder)) {
        let (last, join) = (self.end.split_before(), self.end.block());
        Builder::at_end(last).jump(join);
        self.body.push(last);
        let b = Builder::at_end(join.new_before());
        mark(&b);
        b.jump(join);

        let copies = Copies::of(&self.tail).blocks;
        for &block in self.body.iter().chain([&self.first]) {
            let exits = block.successors().into_iter().filter(|next| copies.contains_key(next));
            exits.for_each(|exit| block.redirect(exit, copies[&exit]));
        }
        for original in &self.tail {
            let copy = copies[original];
            [*original, copy].into_iter().for_each(Block::prune_phis);
            if copy.terminator().is(Op::Return) {
                copy.terminator().erase();
                Builder::at_end(copy).jump(b.block());
            }
        }

        let inside = FxHashSet::from_iter(self.body.iter().chain(copies.values()).copied());
        for value in self.body.iter().flat_map(|block| block.instructions()) {
            let mut later = value.users();
            later.retain(|user| !inside.contains(&user.block()));
            if !later.is_empty() {
                let inputs = [(value, last), (value.ty().zero(), b.block())];
                let phi = Builder::before(self.end).phi(value.ty(), &inputs);
                later.into_iter().for_each(|user| user.replace_operand(value, phi));
            }
        }
    }
}
