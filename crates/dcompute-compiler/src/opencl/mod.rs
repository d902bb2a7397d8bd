//! SPIR-V for OpenCL.
//!
//! It takes the reduced IR of [`crate::spirv`], and needs no structured control flow.

mod emit;
mod passes;

use crate::job::Backend;
use crate::spirv::passes::*;
use passes::{arguments, bits, exact_floats, subgroups};

pub const BACKEND: Backend = Backend {
    passes: &[
        ("spirv-refuse-ptx", crate::passes::inline_ptx::refuse),
        ("opencl-subgroups", subgroups::run),
        ("spirv-images", images::run),
        ("spirv-halves", halves::run),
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
        // PoCL 7.1 hangs if threads take different ways from a barrier to the head of its loop.
        ("opencl-barriers", |job| barriers::run(job, barriers::Readers::All)),
        ("opencl-arguments", arguments::run),
        ("spirv-reducible", reducible::run),
    ],
    emit: emit::emit,
};
