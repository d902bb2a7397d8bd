//! Lets the division and the square root of `float = "fast"` take subnormal numbers for zero, as
//! `nvcc --use_fast_math` does. Keeping such numbers would triple the cost of each.

use crate::ir::{Builder, Kind, Op};
use crate::{error::Result, job::Job};

pub fn run(job: &mut Job) -> Result<()> {
    for each in job.kernel().instructions() {
        let (name, inputs) = match each.llvm_intrinsic().as_deref() {
            _ if each.ty().kind() != Kind::Float(32) => continue,
            Some("sqrt") => ("llvm.nvvm.sqrt.approx.ftz.f", each.arguments()),
            _ if each.is(Op::FDiv) => ("llvm.nvvm.div.approx.ftz.f", each.operands().collect()),
            _ => continue,
        };
        if each.may_approximate() {
            each.replace_and_erase(Builder::before(each).call_named(name, each.ty(), &inputs));
        }
    }
    Ok(())
}
