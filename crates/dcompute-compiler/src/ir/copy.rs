//! Copying blocks within their function.

use super::{Block, Builder, Op, Value};
use inkwell::llvm_sys::core::*;
use rustc_hash::FxHashMap;

pub struct Copies {
    pub blocks: FxHashMap<Block, Block>,
    values: FxHashMap<Value, Value>,
}

impl Copies {
    /// The copies refer to each other as `originals` do, and the phis that follow them learn of them.
    ///
    /// Nothing leads to the copies yet, but their phis keep the inputs from other blocks.
    pub fn of(originals: &[Block]) -> Self {
        let blocks = originals.iter().map(|&block| (block, block.function().append_block()));
        let mut copies = Self { blocks: blocks.collect(), values: FxHashMap::default() };
        for block in originals {
            let builder = Builder::at_end(copies.blocks[block]);
            for original in block.instructions() {
                let copy = match original.is(Op::Phi) {
                    true => builder.phi(original.ty(), &[]),
                    false => builder.copy(original),
                };
                copies.values.insert(original, copy);
            }
        }
        originals.iter().for_each(|&block| copies.connect(block));
        copies
    }

    /// The copy of `value`, or itself if it has none.
    pub fn value(&self, value: Value) -> Value {
        *self.values.get(&value).unwrap_or(&value)
    }

    fn connect(&self, block: Block) {
        for original in block.instructions() {
            let copy = self.values[&original];
            if original.is(Op::Phi) {
                for (input, from) in original.incoming() {
                    copy.add_incoming(self.value(input), *self.blocks.get(&from).unwrap_or(&from));
                }
            } else {
                let inputs = original.operands().enumerate();
                inputs.for_each(|(index, input)| copy.set_operand(index, self.value(input)));
            }
        }
        let copy = self.blocks[&block];
        for (index, next) in block.successors().into_iter().enumerate() {
            match self.blocks.get(&next) {
                Some(&next) => copy.set_successor(index, next),
                None => (next.phis())
                    .for_each(|phi| phi.add_incoming(self.value(phi.incoming_from(block)), copy)),
            }
        }
    }
}

impl Block {
    /// The phis of both targets stay as they are.
    pub fn set_successor(self, index: usize, target: Block) {
        llvm!(LLVMSetSuccessor(self.terminator().0, index as u32, target.0));
    }

    /// Makes the edges to `old` lead to `new`. The phis of both stay as they are.
    pub fn redirect(self, old: Block, new: Block) {
        let edges = self.successors().into_iter().enumerate().filter(|&(_, next)| next == old);
        edges.for_each(|(index, _)| self.set_successor(index, new));
    }

    /// Drops the inputs of its phis from blocks that do not lead to it.
    pub fn prune_phis(self) {
        for phi in Vec::from_iter(self.phis()) {
            let mut inputs = phi.incoming();
            inputs.retain(|(_, from)| from.successors().contains(&self));
            phi.replace_and_erase(Builder::before(phi).phi(phi.ty(), &inputs));
        }
    }

    /// Puts an empty block on an edge.
    pub fn split_edge(self, index: usize) {
        let target = self.successors()[index];
        let middle = target.new_before();
        Builder::at_end(middle).jump(target);
        self.set_successor(index, middle);
        for phi in Vec::from_iter(target.phis()) {
            let mut inputs = phi.incoming();
            inputs.iter_mut().find(|(_, from)| *from == self).expect("a predecessor").1 = middle;
            phi.replace_and_erase(Builder::before(phi).phi(phi.ty(), &inputs));
        }
    }
}
