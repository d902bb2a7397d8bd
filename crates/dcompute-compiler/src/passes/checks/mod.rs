//! Passes that make checks cheaper.
//!
//! A check may move but never vanish. Where a cheaper test fails, a copy of the code that has all
//! its checks runs instead. So the panic is the one that it would have been, each access before it
//! still happens, and none after it does.

pub mod hoist;
mod intervals;
pub mod merge;
mod rounds;
mod stages;

pub use rounds::byte_offset;

use super::panics::report;
use crate::analysis::facts::Fact;
use crate::ir::{Block, Op};

/// A block that ends in a branch to a panic, or to other code that seldom runs.
#[derive(Clone, Copy)]
pub struct Check {
    block: Block,
    /// The value of the condition that passes.
    passes_if: bool,
}

impl Check {
    pub fn of(block: Block) -> Option<Self> {
        let [first, second] = block.successors()[..] else { return None };
        let is_open =
            block.terminator().is(Op::Branch) && !block.terminator().operand(0).is_constant();
        let panics = [first, second].map(report::leads_to_claim);
        (is_open && panics[0] != panics[1]).then_some(Self { block, passes_if: panics[1] })
    }

    /// A branch whose one side the source has marked with `cold_path`.
    fn of_cold_path(block: Block) -> Option<Self> {
        let passes_if = block.unlikely_successor()? == block.successors()[1];
        let is_open =
            block.terminator().is(Op::Branch) && !block.terminator().operand(0).is_constant();
        is_open.then_some(Self { block, passes_if })
    }

    /// What holds if it passes.
    pub fn fact(self) -> Fact {
        Fact(self.block.terminator().operand(0), self.passes_if)
    }

    /// Where it goes if it passes.
    fn next(self) -> Block {
        self.block.successors()[usize::from(!self.passes_if)]
    }

    pub fn decide(self, passes: bool) {
        let verdict = self.fact().0.ty().constant((passes == self.passes_if).into());
        self.block.terminator().set_operand(0, verdict);
    }
}
