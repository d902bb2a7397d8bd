//! Keeps a negation apart from a right shift of its result.
//!
//! `ptxas` (13.0) makes one instruction of `(-x >> 9) + y`, which negates after it has shifted, and so
//! rounds the other way. It cannot if `x` is subtracted from a zero that it does not know.

use crate::ir::{Builder, Op, Value};
use crate::passes::launch_header::opaque_zero;
use crate::{error::Result, job::Job};

pub fn run(job: &mut Job) -> Result<()> {
    for negation in job.kernel().instructions() {
        if negation.is(Op::Sub)
            && negation.operand(0).as_integer() == Some(0)
            && is_shifted(negation)
        {
            let builder = Builder::before(negation);
            negation.set_operand(0, builder.resize(opaque_zero(&builder, 0), negation.ty().bits()));
        }
    }
    Ok(())
}

/// A division by a power of two is a shift too.
fn is_shifted(value: Value) -> bool {
    value.users().into_iter().any(|user| match user.op() {
        Some(Op::AShr | Op::LShr | Op::SDiv | Op::UDiv) => {
            user.operand(0) == value && user.operand(1).is_constant()
        }
        Some(Op::Trunc | Op::ZExt | Op::SExt | Op::Freeze) => is_shifted(user),
        _ => false,
    })
}
