//! Subgroup operations. The barriers pass has brought the lanes together.

use super::Emitter;
use crate::ir::Value;
use crate::passes::placeholders::{
    BALLOT, LANE, SHUFFLE, SUBGROUP_COUNT, SUBGROUP_ID, SUBGROUP_SIZE,
};
use crate::spirv::writer::ids;
use dcompute_abi::manifest::Need;
use rspirv::spirv::{BuiltIn, Op, Scope, Word};

impl Emitter<'_> {
    /// Gives nothing if `call` is not one.
    pub(super) fn subgroup_operation(&mut self, call: Value, inputs: &[Word]) -> Option<Word> {
        let (uint, scope) = (self.out.uint(32), self.out.u32(Scope::Subgroup as u32));
        self.out.needs.insert(Need::Subgroups);
        Some(match &*call.called_name()? {
            SUBGROUP_SIZE => self.out.built_in(BuiltIn::SubgroupSize, uint),
            SUBGROUP_COUNT => self.out.built_in(BuiltIn::NumSubgroups, uint),
            SUBGROUP_ID => self.out.built_in(BuiltIn::SubgroupId, uint),
            LANE => self.out.built_in(BuiltIn::SubgroupLocalInvocationId, uint),
            SHUFFLE => self.out.compute(
                Op::GroupNonUniformShuffle,
                uint,
                ids(&[scope, inputs[0], inputs[1]]),
            ),
            BALLOT => {
                let (bool, zero, words) =
                    (self.out.bool(), self.out.u32(0), self.out.vector(uint, 4));
                let condition = self.out.compute(Op::INotEqual, bool, ids(&[inputs[1], zero]));
                let all =
                    self.out.compute(Op::GroupNonUniformBallot, words, ids(&[scope, condition]));
                self.out.component(uint, all, call.operand(0).as_integer()? as u32)
            }
            _ => return None,
        })
    }
}
