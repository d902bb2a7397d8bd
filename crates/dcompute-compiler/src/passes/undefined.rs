//! Gives phis a value on every path, since drivers mishandle one that is undefined on some.
//!
//! The payload of a `None` is such a value. Where two `Option`s would hold the same payload, `ptxas` (13.0)
//! gives them one register, but sets it only if the first is a `Some`.

use crate::ir::Op;
use crate::{error::Result, job::Job};

pub fn define_phis(job: &mut Job) -> Result<()> {
    for phi in job.kernel().instructions().into_iter().filter(|it| it.is(Op::Phi)) {
        for (index, _) in phi.operands().enumerate().filter(|(_, input)| input.is_undefined()) {
            phi.set_operand(index, phi.ty().zero());
        }
    }
    Ok(())
}
