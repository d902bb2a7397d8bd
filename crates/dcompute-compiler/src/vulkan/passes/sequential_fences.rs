//! Makes `SeqCst` fences, which Vulkan lacks, out of an atomic addition to one word of the report.
//!
//! All read-modify-writes of a word lie in one order, and each reads from the one before. With acquire
//! and release on each, all that precedes one fence happens before all that follows any later fence,
//! which is sequential consistency. A `SeqCst` access already has such a fence before it.

use crate::ir::{AtomicOp, Builder, Op, Ordering};
use crate::passes::panics::report::record;
use crate::{error::Result, job::Job};
use dcompute_abi::report::Report;
use std::mem::offset_of;

pub fn run(job: &mut Job) -> Result<()> {
    for fence in job.kernel().instructions().into_iter().filter(|fence| fence.is(Op::Fence)) {
        if fence.orderings() == [Ordering::LLVMAtomicOrderingSequentiallyConsistent] {
            let builder = Builder::before(fence);
            let counter =
                builder.offset(record(&builder).0, offset_of!(Report, fence_count) as u64);
            builder.fence(Ordering::LLVMAtomicOrderingAcquireRelease);
            builder.atomic(AtomicOp::LLVMAtomicRMWBinOpAdd, counter, builder.i32(1));
            fence.with_ordering(Ordering::LLVMAtomicOrderingAcquireRelease);
        }
    }
    Ok(())
}
