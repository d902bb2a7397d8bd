//! Keeps the loop that `ptxas` makes of an atomic operation apart from a loop around it.
//!
//! Shared memory has no instruction for atomics on floats or on 64 bits, so `ptxas` writes a loop of
//! compare-and-swap. If that comes first in another loop, `ptxas` (13.0) gives both one header, and never
//! brings the lanes together after it. A counter that it keeps once for the warp then grows once for each
//! lane. Any instruction with an effect keeps the headers apart; ours only signals a profiler.

use crate::analysis::{graph::Graph, origins::Origins};
use crate::ir::{Builder, Kind, Op};
use crate::{error::Result, job::Job};

pub fn run(job: &mut Job) -> Result<()> {
    let is_expanded =
        |access: &crate::ir::Value| access.is(Op::AtomicRmw) && access.ty().kind() != Kind::Int(32);
    let accesses = Vec::from_iter(job.kernel().instructions().into_iter().filter(is_expanded));
    if accesses.is_empty() || Graph::of(job.kernel()).latches().is_empty() {
        return Ok(());
    }
    let origins = Origins::of(&job.module, job.kernel());
    for access in
        accesses.into_iter().filter(|it| origins.of_pointer(it.operand(0)).shared.is_some())
    {
        let builder = Builder::before(access);
        builder.volatile_assembly("pmevent 0;", "", builder.void(), &[]);
    }
    Ok(())
}
