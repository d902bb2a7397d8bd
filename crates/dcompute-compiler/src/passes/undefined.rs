//! Gives phis a value on every path, for back ends that mishandle one that is undefined on some.
//!
//! The payload of a `None` is such a value.

use crate::ir::{Op, Type};
use crate::job::Job;

/// Makes zero of each undefined input of a phi whose type `is_affected`.
pub fn define_phis(job: &Job, is_affected: fn(Type) -> bool) {
    for phi in
        job.kernel().instructions().into_iter().filter(|it| it.is(Op::Phi) && is_affected(it.ty()))
    {
        for (index, _) in phi.operands().enumerate().filter(|(_, input)| input.is_undefined()) {
            phi.set_operand(index, phi.ty().zero());
        }
    }
}
