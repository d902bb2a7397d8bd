//! Basic blocks.

use super::{Builder, Op, UNNAMED, Value, list};
use inkwell::llvm_sys::{core::*, prelude::*};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block(pub(super) LLVMBasicBlockRef);

impl Block {
    pub fn function(self) -> Value {
        Value(llvm!(LLVMGetBasicBlockParent(self.0)))
    }

    pub fn instructions(self) -> Vec<Value> {
        let first = llvm!(LLVMGetFirstInstruction(self.0));
        list(first, LLVMGetNextInstruction).into_iter().map(Value).collect()
    }

    pub fn first_instruction(self) -> Value {
        Value(llvm!(LLVMGetFirstInstruction(self.0)))
    }

    pub fn phis(self) -> impl Iterator<Item = Value> {
        let phi = |instruction: Value| instruction.is(Op::Phi).then_some(instruction);
        std::iter::successors(phi(self.first_instruction()), move |last| {
            phi(last.next_instruction())
        })
    }

    /// The first instruction that is not a phi.
    pub fn body_start(self) -> Value {
        self.phis().last().map_or_else(|| self.first_instruction(), Value::next_instruction)
    }

    /// The first instruction that is no local variable.
    pub fn after_locals(self) -> Value {
        let mut instructions = self.instructions().into_iter();
        instructions.find(|first| !first.is(super::Op::Alloca)).expect("a block has a terminator")
    }

    pub fn terminator(self) -> Value {
        Value(llvm!(LLVMGetBasicBlockTerminator(self.0)))
    }

    pub fn successors(self) -> Vec<Block> {
        let last = self.terminator().0;
        let count = llvm!(LLVMGetNumSuccessors(last));
        (0..count).map(|index| Block(llvm!(LLVMGetSuccessor(last, index)))).collect()
    }

    /// Adds an empty block just before this one.
    pub fn new_before(self) -> Block {
        Block(llvm!(LLVMInsertBasicBlockInContext(self.function().ty().context(), self.0, UNNAMED)))
    }

    /// Moves the block to the end of `function`.
    pub fn move_to(self, function: Value) {
        llvm!(LLVMRemoveBasicBlockFromParent(self.0));
        llvm!(LLVMAppendExistingBasicBlock(function.0, self.0));
    }
}

impl Value {
    /// Moves all that precedes this instruction to a new block, which takes over the predecessors
    /// and is returned without a terminator.
    ///
    /// The successors' phis stay right, and splitting a block from front to back takes linear time.
    pub fn split_before(self) -> Block {
        let tail = self.block();
        let head = tail.new_before();
        let builder = Builder::at_end(head);
        while tail.first_instruction() != self {
            builder.adopt(tail.first_instruction());
        }
        // With its terminator in place, replacing the block would also rewrite its successors' phis.
        let last = tail.terminator();
        llvm!(LLVMInstructionRemoveFromParent(last.0));
        llvm!(LLVMReplaceAllUsesWith(LLVMBasicBlockAsValue(tail.0), LLVMBasicBlockAsValue(head.0)));
        Builder::at_end(tail).insert(last);
        head
    }
}
