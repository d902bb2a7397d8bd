//! Refuses kernels that are too large, before a driver does so less clearly.

use crate::error::{Error, Result};
use crate::ir::{Module, Op, SHARED};
use crate::job::Job;
use dcompute_abi::launch::MAX_SHARED_BYTES;

const MAX_INSTRUCTIONS: usize = 1_000_000;
/// CUDA's limit on a thread's local memory, less room for spilled registers.
const MAX_PRIVATE_BYTES: u64 = 500 << 10;

pub fn code(job: &mut Job) -> Result<()> {
    let count = job.module.instructions().len();
    if count <= MAX_INSTRUCTIONS {
        return Ok(());
    }
    Err(Error::Limit {
        problem: format!("it reaches {count} instructions, and the limit is {MAX_INSTRUCTIONS}"),
        help: "split it into several kernels, or turn repeated code into loops",
    })
}

pub fn shared_bytes(module: &Module) -> u64 {
    let arrays =
        module.variables().into_iter().filter(|array| array.ty().address_space() == SHARED);
    let extents = arrays.map(|array| module.extent_of(array));
    extents.fold(0, |end, (size, align)| end.next_multiple_of(align) + size)
}

pub fn memory(job: &mut Job) -> Result<()> {
    let locals = job.module.instructions().into_iter().filter(|local| local.is(Op::Alloca));
    let private: u64 = locals.map(|local| job.module.extent_of(local).0).sum();
    let shared = shared_bytes(&job.module);
    let (problem, help) = if private > MAX_PRIVATE_BYTES {
        (
            format!(
                "each thread needs {private} bytes of locals and stack, and the limit is {MAX_PRIVATE_BYTES}"
            ),
            "keep large data in a buffer or a `static`",
        )
    } else if shared > MAX_SHARED_BYTES as u64 {
        (
            format!(
                "it needs {shared} bytes of shared memory, and the limit is {MAX_SHARED_BYTES}"
            ),
            "make its `shared!` arrays smaller",
        )
    } else {
        return Ok(());
    };
    Err(Error::Limit { problem, help })
}
