//! The instructions that go through a pointer, once a target has made it.

use super::calls::{Access, Action};
use super::opcodes::atomic_opcode;
use super::writer::{Writer, ids};
use rspirv::dr::Operand;
use rspirv::spirv::{Op, Scope, Word};

/// Where an access goes.
pub struct Location {
    pub pointer: Word,
    /// The memory operands of a plain access.
    pub options: Vec<Operand>,
    /// That of an atomic one.
    pub scope: Scope,
}

impl Writer {
    /// Gives what the access finds, unless it is a store.
    pub fn access(&mut self, access: &Access, at: Location, inputs: &[Word]) -> Option<Word> {
        let Location { pointer, options, scope } = at;
        let (scalar, carrier) = (self.uint(access.bits), self.uint(access.bits.max(32)));
        let convert = |this: &mut Self, id, to| {
            if scalar == carrier { id } else { this.compute(Op::UConvert, to, ids(&[id])) }
        };
        let (scope, relaxed) = (self.u32(scope as u32), self.u32(0));
        let atomic = |rest: &[Word]| ids(&[&[pointer, scope, relaxed], rest].concat());
        Some(match access.action {
            Action::Load => {
                let found = self.compute(Op::Load, scalar, [ids(&[pointer]), options].concat());
                convert(self, found, carrier)
            }
            Action::Store => {
                let value = convert(self, inputs[0], scalar);
                self.perform(Op::Store, [ids(&[pointer, value]), options].concat());
                return None;
            }
            Action::AtomicLoad => self.compute(Op::AtomicLoad, scalar, atomic(&[])),
            Action::AtomicStore => {
                self.perform(Op::AtomicStore, atomic(inputs));
                return None;
            }
            Action::CompareExchange => {
                let operands = atomic(&[relaxed, inputs[1], inputs[0]]);
                self.compute(Op::AtomicCompareExchange, scalar, operands)
            }
            Action::Modify(op) => self.compute(atomic_opcode(op), scalar, atomic(inputs)),
        })
    }
}
