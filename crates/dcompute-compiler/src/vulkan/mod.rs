//! SPIR-V for Vulkan.

mod emit;
mod passes;
mod structure;

use crate::job::Backend;
use crate::spirv::passes::*;
use passes::{
    division, floats, idioms, lockstep, sequential_fences, strides, vectors, wide_stores,
};

pub const BACKEND: Backend = Backend {
    passes: &[
        ("spirv-refuse-ptx", crate::passes::inline_ptx::refuse),
        ("locks", crate::passes::locks::run),
        ("vulkan-lockstep", lockstep::run),
        ("vulkan-sequential-fences", sequential_fences::run),
        ("spirv-images", images::run),
        ("spirv-halves", halves::run),
        ("spirv-dots", dots::run),
        ("vulkan-exact-floats", floats::make_exact),
        ("vulkan-divide", division::run),
        ("spirv-copy-values", parameters::copy_values),
        ("spirv-copies", expand_copies),
        ("spirv-scalarize", scalarize),
        ("spirv-intrinsics", intrinsics::run),
        ("spirv-composites", composites::run),
        ("spirv-narrow-atomics", narrow_atomics::run),
        ("spirv-fuse", fuse::run),
        ("vulkan-offsets", strides::separate_offsets),
        ("spirv-memory", memory::run),
        ("vulkan-strides", strides::run),
        ("spirv-load-buffers", parameters::load_buffers),
        ("spirv-integers", integers::run),
        ("spirv-poison", poison::run),
        ("vulkan-hide-idioms", idioms::hide),
        ("vulkan-barriers", |job| barriers::run(job, barriers::Readers::Finished)),
        ("spirv-reducible", reducible::run),
        ("vulkan-vectors", vectors::run),
        ("vulkan-wide-stores", wide_stores::run),
    ],
    emit: emit::emit,
};
