//! Gives each access to a buffer the alignment that its address is known to have.
//!
//! LLVM forgets it where it moves an access out of a loop, and a GPU then goes byte by byte.

use super::entry::positions;
use crate::ir::{Op, Value};
use crate::{error::Result, job::Job};
use rustc_hash::FxHashMap;

pub fn run(job: &mut Job) -> Result<()> {
    let inputs = job.kernel().parameters();
    let buffers = positions(&job.signature.parameters).filter(|(_, it)| it.kind.is_buffer());
    let buffers = FxHashMap::from_iter(buffers.map(|(at, it)| (inputs[at], it.align as u64)));
    let known = |mut pointer: Value| {
        // Its lowest set bit divides every term of the address.
        let mut terms = 0;
        while matches!(pointer.op(), Some(Op::Gep | Op::SpaceCast)) {
            if pointer.is(Op::Gep) {
                let (offset, indices) = job.module.gep_terms(pointer);
                terms |= indices.iter().fold(offset as u64, |all, (_, stride)| all | stride);
            }
            pointer = pointer.operand(0);
        }
        Some(1 << (terms | buffers.get(&pointer)?).trailing_zeros())
    };
    for access in job.kernel().instructions() {
        if let Some(align) = access.accessed_pointer().and_then(known) {
            access.with_align(access.align().max(align));
        }
    }
    Ok(())
}
