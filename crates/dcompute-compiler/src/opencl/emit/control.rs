//! Blocks, branches and phis, which translate one for one.

use super::Emitter;
use crate::analysis::graph::Graph;
use crate::error::Result;
use crate::ir::{self, Kind, Value};
use crate::spirv::{opcodes::unsupported, writer::ids};
use rspirv::spirv::{Op, Word};

impl Emitter<'_> {
    /// Blocks go out in reverse postorder, so only a phi can use what has no id yet.
    pub(super) fn body(&mut self, kernel: Value) -> Result<()> {
        let graph = Graph::of(kernel);
        let labels = Vec::from_iter(graph.blocks.iter().map(|_| self.out.id()));
        for (node, block) in graph.blocks.iter().enumerate() {
            self.out.begin_block(labels[node]);
            for instruction in block.instructions() {
                if instruction == block.terminator() {
                    let targets = graph.successors[node].iter().map(|&next| labels[next]);
                    self.terminator(instruction, &Vec::from_iter(targets))?;
                } else if instruction.ty().kind() == Kind::Void {
                    self.effect(instruction)?;
                } else {
                    let id = match instruction.is(ir::Op::Phi) {
                        true => self.out.id(),
                        false => self.instruction(instruction)?,
                    };
                    self.ids.insert(instruction, id);
                }
            }
        }
        for (node, block) in graph.blocks.iter().enumerate() {
            for phi in block.phis() {
                let mut inputs = Vec::new();
                for (value, from) in phi.incoming() {
                    if let Some(&from) = graph.numbers.get(&from) {
                        inputs.push([self.value(value)?, labels[from]]);
                    }
                }
                // LLVM lists a block twice if both its edges lead here.
                inputs.sort_by_key(|&[_, label]| label);
                inputs.dedup();
                let ty = self.out.scalar(phi.ty())?;
                self.out.add_phi(node, ty, self.ids[&phi], inputs.as_flattened());
            }
        }
        Ok(())
    }

    fn terminator(&mut self, last: Value, targets: &[Word]) -> Result<()> {
        let (op, operands) = match (last.op(), targets) {
            (Some(ir::Op::Return), _) => (Op::Return, vec![]),
            (Some(ir::Op::Unreachable), _) => (Op::Unreachable, vec![]),
            (Some(ir::Op::Branch), &[then, otherwise]) if then != otherwise => {
                let condition = self.value(last.branch_condition().expect("two successors"))?;
                (Op::BranchConditional, vec![condition, then, otherwise])
            }
            (Some(ir::Op::Branch), _) => (Op::Branch, vec![targets[0]]),
            _ => return Err(unsupported(last)),
        };
        self.out.perform(op, ids(&operands));
        Ok(())
    }

    pub(super) fn value(&mut self, value: Value) -> Result<Word> {
        if value.is_instruction() { Ok(self.ids[&value]) } else { self.out.constant(value) }
    }

    pub(super) fn values(&mut self, values: impl IntoIterator<Item = Value>) -> Result<Vec<Word>> {
        values.into_iter().map(|value| self.value(value)).collect()
    }
}
