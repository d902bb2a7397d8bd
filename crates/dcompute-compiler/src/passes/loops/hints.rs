//! Turns each call of `dcompute::hint::unroll` into a hint on the loop around it.
//!
//! Until now the call has had unknown effects, which has kept it in its loop. If LLVM has meanwhile
//! unrolled a short loop by itself, the copies of the call do not all speak of the loop that is left
//! around them; so a loop takes a hint only from a lone call.

use crate::intrinsic::Portable;
use crate::ir::{Unrolling, Value};
use crate::{error::Result, job::Job};

pub fn run(job: &mut Job) -> Result<()> {
    if !job.module.calls_to(Portable::Unroll).is_empty()
        && let Some(loops) = super::find(job, "loop-simplify")?
    {
        let calls = job.module.calls_to(Portable::Unroll);
        for this in &loops.all {
            let is_own = |call: &&Value| {
                loops.around(call.block()).next().is_some_and(|it| it.header == this.header)
            };
            if let [call] = *Vec::from_iter(calls.iter().filter(is_own)) {
                this.latch.set_unrolling(
                    match call.operand(0).as_integer().expect("it is a literal") {
                        0 => Unrolling::Full,
                        1 => Unrolling::Never,
                        copies => Unrolling::Times(copies),
                    },
                );
            }
        }
    }
    job.module.calls_to(Portable::Unroll).into_iter().for_each(Value::erase);
    Ok(())
}
