//! Gives each narrow value a definition on every path.
//!
//! The payload of a `None` is undefined, so LLVM leaves its register unwritten on that path. `ptxas`
//! (13.0) packs 16-bit registers in pairs, and can then lose a value that *is* defined.

use crate::ir::{Kind, Op};
use crate::{error::Result, job::Job};

pub fn run(job: &mut Job) -> Result<()> {
    for phi in job.kernel().instructions().into_iter().filter(|it| it.is(Op::Phi)) {
        for (index, input) in phi.operands().enumerate() {
            if input.is_undefined() && matches!(phi.ty().kind(), Kind::Int(2..=16)) {
                phi.set_operand(index, phi.ty().zero());
            }
        }
    }
    Ok(())
}
