//! Derives each address from a nearby one by a sum. Drivers would compute each with a 64-bit product.

use super::division;
use crate::ir::Value;
use crate::passes::loops;
use crate::spirv::passes::intrinsics;
use crate::{error::Result, job::Job};

/// Turns `a[i + 1]` into the address of `a[i]` and a constant, which is free in a load. A driver cannot do
/// that for a 32-bit index, since SPIR-V does not tell it that the sum never wraps.
pub fn separate_offsets(job: &mut Job) -> Result<()> {
    if job.is_huge() {
        return Ok(());
    }
    job.llvm("function(separate-const-offset-from-gep,early-cse)")
}

pub fn run(job: &mut Job) -> Result<()> {
    let Some(loops) = loops::find(job, "early-cse,loop-simplify")? else { return Ok(()) };
    // A loop that waits at barriers has more to lose by the registers that this takes.
    if loops.all.iter().any(|this| this.instructions().any(Value::is_convergent)) {
        return Ok(());
    }
    job.llvm("function(loop(loop-reduce),early-cse)")?;
    // A loop's new end may be written with a division or a minimum.
    division::run(job)?;
    intrinsics::run(job)
}
