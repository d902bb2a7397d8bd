//! Tells LLVM which buffers nothing else touches.
//!
//! The host's borrows keep a writable buffer apart from all others. But `noalias` also lets LLVM
//! assume that no other thread writes it, so it is sound only where threads never synchronise.
//!
//! This runs after panics have become returns. Before that LLVM could drop a store that precedes a
//! panic, as it takes nobody to see the buffer afterwards.

use super::{entry, panics::report};
use crate::intrinsic::Native;
use crate::{
    error::Result,
    ir::{Linkage, Slot},
    job::Job,
};

pub fn run(job: &mut Job) -> Result<()> {
    let kernel = job.kernel();
    kernel.set_linkage(Linkage::LLVMExternalLinkage);
    let mut accesses = kernel.instructions().into_iter();
    let synchronises = job.cooperates
        || !job.module.calls_to(Native::FenceBlock).is_empty()
        || accesses.any(|each| {
            each.is_volatile()
                || each.runs_assembly()
                || each.is_atomic() && !report::is_claim(each)
        });
    for (position, parameter) in entry::positions(&job.signature.parameters) {
        let promises: &[_] = match parameter.kind {
            kind if !kind.is_buffer() => &[],
            kind if !kind.is_writable() => &["noalias", "readonly"],
            _ if synchronises => &[],
            _ => &["noalias"],
        };
        kernel.add_attributes(Slot::Parameter(position), promises);
    }
    Ok(())
}
