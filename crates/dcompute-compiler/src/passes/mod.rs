//! The passes that all targets share. They leave one optimised function that calls only LLVM's
//! intrinsics and our [`Native`](crate::intrinsic::Native) ones.

mod aliasing;
pub mod alignment;
pub mod atomics;
mod black_box;
mod checks;
mod coarsen;
pub mod constant_data;
pub mod copies;
pub mod entry;
mod flatten_calls;
pub mod half;
mod hoist_repeats;
mod indirect_calls;
mod inline;
pub mod inline_ptx;
pub mod intrinsics;
pub mod launch_header;
mod legality;
pub mod libcalls;
pub mod libm_calls;
pub mod limits;
pub mod locks;
pub mod loops;
mod masked_division;
pub mod panics;
mod parallel_closures;
mod prepare;
mod signed_indices;
pub mod specialize;
pub mod suspend;
pub mod tiles;
pub mod undefined;

use crate::job::Pass;

/// These come first, and decide whether the kernel can be compiled at all.
pub const EARLY: &[Pass] = &[
    ("limit-code", limits::code),
    ("prepare", prepare::run),
    ("single-latches", loops::latches::run),
    ("black-box", black_box::run),
    ("tile-legality", tiles::legality::run),
    ("parallel-closures", parallel_closures::run),
    ("limit-forced-inlining", inline::limit_forced),
    ("decode-panics", panics::decode::run),
    ("legality", legality::run),
    ("tile-intrinsics", tiles::replace_intrinsics),
    ("intrinsics", intrinsics::run),
    ("inline-ptx", inline_ptx::run),
    ("half", half::run),
    ("entry", entry::run),
    ("limit-inlining-depth", inline::limit_depth),
    ("simplify", |job| job.simplify()),
    ("libcalls", libcalls::link),
    ("indirect-calls", indirect_calls::run),
    ("inline", inline::run),
    ("flatten-calls", flatten_calls::run),
    ("report-panics", panics::report::run),
    ("launch-header", launch_header::run),
    ("unroll-hints", loops::hints::run),
    ("tile-staging", tiles::staging::run),
    ("hoist-repeats", hoist_repeats::run),
    ("aliasing", aliasing::run),
    ("contract", prepare::relax_floats),
    ("inclusive-ranges", loops::inclusive::run),
    ("lagging-counters", loops::lagging::run),
    ("chunk-counters", loops::chunks::run),
    ("unroll", loops::unroll::constant_loops),
    ("tile-spare-room", tiles::spare_room::run),
];

/// Runs on a copy of what [`EARLY`] has left.
pub const SPECIALIZE: Pass = ("specialize", specialize::run);

/// These run on the kernel, and on any specialised copy.
pub const LATE: &[Pass] = &[
    ("hoist-checks", checks::hoist::run),
    ("unroll-loads", loops::unroll::overlap_loads),
    ("limit-unrolling", loops::unroll::limit),
    ("optimize", |job| job.optimize()),
    ("late-tile-spare-room", tiles::spare_room::run),
    ("masked-division", masked_division::run),
    ("late-libcalls", libcalls::link_and_inline),
    ("lower-black-box", black_box::lower),
    ("drop-hints", prepare::drop_hints),
    ("alignment", alignment::run),
    ("merge-checks", checks::merge::run),
    ("coarsen", coarsen::run),
    ("skip-after-panic", panics::skip::run),
    ("tile-panics", tiles::panics::run),
    ("signed-indices", signed_indices::run),
    ("fences", atomics::separate_fences),
    ("limit-memory", limits::memory),
];
