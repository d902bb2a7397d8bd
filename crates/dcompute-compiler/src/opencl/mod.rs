//! SPIR-V for OpenCL.
//!
//! It takes the reduced IR of [`crate::spirv`], and needs no structured control flow.

mod emit;
mod passes;

use crate::job::{Backend, Job};
use crate::spirv::passes::*;
use crate::{error::Result, intrinsic::Native, ir::Builder};
use passes::{arguments, bits, exact_floats, subgroups};

pub const BACKEND: Backend = Backend {
    passes: &[
        ("spirv-refuse-ptx", crate::passes::inline_ptx::refuse),
        ("opencl-subgroups", subgroups::run),
        ("spirv-images", images::run),
        ("spirv-halves", halves::run),
        ("spirv-dots", dots::run),
        ("spirv-copy-values", parameters::copy_values),
        ("spirv-copies", expand_copies),
        ("spirv-scalarize", scalarize),
        ("opencl-exact-floats", exact_floats::run),
        ("spirv-intrinsics", intrinsics::run),
        ("spirv-composites", composites::run),
        ("spirv-narrow-atomics", narrow_atomics::run),
        ("spirv-fuse", fuse::run),
        ("spirv-memory", memory::run),
        ("spirv-load-buffers", parameters::load_buffers),
        ("spirv-integers", integers::run),
        ("opencl-bits", bits::run),
        ("spirv-poison", poison::run),
        ("opencl-barriers", one_barrier),
        ("opencl-arguments", arguments::run),
        ("spirv-reducible", reducible::run),
    ],
    emit: emit::emit,
};

/// Leaves one barrier in one loop. PoCL 7.1 miscompiles branches on a thread's index near barriers that lie under
/// conditions, even if the whole block reaches them. It also hangs if threads take different ways from a barrier to
/// the head of its loop.
fn one_barrier(job: &mut Job) -> Result<()> {
    for call in job.module.calls_to(Native::AlignedBarrier) {
        call.replace_and_erase(Builder::before(call).call_intrinsic(Native::Barrier, &[]));
    }
    barriers::run(job, barriers::Readers::All)
}
