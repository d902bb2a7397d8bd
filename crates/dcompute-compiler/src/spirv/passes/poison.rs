//! Removes the usual sources of undefined values, since SPIR-V has no `freeze`.
//!
//! LLVM computes a shift by too much, or merges an unset variable, where it has frozen the result or
//! will not use it. A driver that is built on LLVM would see no `freeze`, and take a branch on such a
//! value to be unreachable.

use crate::ir::{Builder, Op, Value};
use crate::{error::Result, job::Job};

pub fn run(job: &mut Job) -> Result<()> {
    for instruction in job.kernel().instructions() {
        if matches!(instruction.op(), Some(Op::Shl | Op::LShr | Op::AShr)) {
            let (amount, most) = (instruction.operand(1), instruction.ty().bits() - 1);
            if !is_masked(amount, most.into()) {
                instruction
                    .set_operand(1, Builder::before(instruction).and(amount, u64::from(most)));
            }
        }
    }
    crate::passes::undefined::define_phis(job)
}

fn is_masked(amount: Value, most: u64) -> bool {
    amount.is(Op::And) && amount.operand(1).as_integer().is_some_and(|mask| mask <= most)
}
