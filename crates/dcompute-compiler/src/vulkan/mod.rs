//! SPIR-V for Vulkan.
//!
//! The passes reduce the kernel to `i1`, `i32`, `i64`, `f32` and `f64` values, two-way branches and
//! the calls in [`calls`]. What is left translates one instruction at a time.

mod calls;
mod emit;
mod passes;
mod structure;

use crate::job::Backend;
use passes::*;

pub const BACKEND: Backend = Backend {
    passes: &[
        ("vulkan-refuse-ptx", crate::passes::inline_ptx::refuse),
        ("vulkan-lockstep", lockstep::run),
        ("vulkan-images", images::run),
        ("vulkan-halves", halves::run),
        ("vulkan-exact-floats", floats::call_exact_functions),
        ("vulkan-divide", division::run),
        ("vulkan-copy-values", parameters::copy_values),
        ("vulkan-copies", copies::run),
        ("vulkan-scalarize", |job| job.llvm("function(lower-switch,scalarizer<load-store>)")),
        ("vulkan-intrinsics", intrinsics::run),
        ("vulkan-composites", composites::run),
        ("vulkan-narrow-atomics", narrow_atomics::run),
        ("vulkan-fuse", floats::fuse),
        ("vulkan-memory", memory::run),
        ("vulkan-strides", strides::run),
        ("vulkan-load-buffers", parameters::load_buffers),
        ("vulkan-integers", integers::run),
        ("vulkan-poison", poison::run),
        ("vulkan-hide-idioms", idioms::hide),
        ("vulkan-barriers", barriers::run),
        ("vulkan-reducible", reducible::run),
        ("vulkan-vectors", vectors::run),
    ],
    emit: emit::emit,
};
