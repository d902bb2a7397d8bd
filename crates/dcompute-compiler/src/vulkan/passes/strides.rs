//! Steps the addresses in loops by sums. Drivers would compute each with 64-bit products.

use super::division;
use crate::ir::Value;
use crate::passes::loops;
use crate::spirv::passes::intrinsics;
use crate::{error::Result, job::Job};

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
