//! Gives every cycle one entry, and every branch at most two targets.

use crate::analysis::graph::{Graph, predecessors};
use crate::analysis::nest::Nest;
use crate::{error::Result, job::Job};

pub fn run(job: &mut Job) -> Result<()> {
    job.llvm("function(lower-switch),globaldce")?;
    if Nest::of(&predecessors(&Graph::of(job.kernel()).successors)).is_some() {
        return Ok(());
    }
    // `fix-irreducible` can lose a phi's value among nested cycles, so it gets to see no phi.
    job.llvm("function(reg2mem,fix-irreducible,mem2reg)")
}
