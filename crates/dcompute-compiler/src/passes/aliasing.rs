//! Tells LLVM which buffers nothing else touches.
//!
//! The host's borrows keep a writable buffer apart from all others. But `noalias` also lets LLVM
//! assume that no other thread writes it, so it is sound only where threads never synchronise.
//!
//! This runs after panics have become returns. Before that LLVM could drop a store that precedes a
//! panic, as it takes nobody to see the buffer afterwards.

use super::{entry, panics::report};
use crate::{
    error::Result,
    ir::{Linkage, Slot},
    job::Job,
};
use dcompute_abi::record::ParameterKind;

pub fn run(job: &mut Job) -> Result<()> {
    let kernel = job.kernel();
    kernel.set_linkage(Linkage::LLVMExternalLinkage);
    let mut accesses = kernel.instructions().into_iter();
    let synchronises = job.has_barrier
        || accesses
            .any(|access| access.is_volatile() || access.is_atomic() && !report::is_claim(access));
    for (position, parameter) in entry::positions(&job.signature.parameters) {
        let promises: &[_] = match parameter.kind {
            ParameterKind::Value => &[],
            kind if !kind.is_writable() => &["noalias", "readonly"],
            _ if synchronises => &[],
            _ => &["noalias"],
        };
        kernel.add_attributes(Slot::Parameter(position), promises);
    }
    Ok(())
}
