//! Compiles a kernel for people to read.

mod advice;
mod checks;
mod listing;

pub use advice::Advice;

use crate::error::{Error, Result};
use crate::ir::{Context, Module, Op};
use crate::job::{Job, Settings};
use crate::{Kernel, Variant, backend, passes};
use dcompute_manifest::{Need, panic_table::Location, target::Target};
use std::collections::BTreeSet;

/// Lines of code, each with the line of Rust that it comes from, if that is known.
pub type Listing = Vec<(Option<Location>, String)>;

/// What a kernel becomes on one target: its specialised module if it has one, as most launches run that.
#[non_exhaustive]
pub struct Inspection {
    /// The shared memory that a block takes, without the launch-sized arrays.
    pub shared_bytes: u64,
    /// Each thread's arrays and stack that are not in registers.
    pub private_bytes: u64,
    /// How many items each of the driver's threads takes.
    pub items_per_thread: u32,
    /// The optional device features that it uses.
    pub needs: BTreeSet<Need>,
    /// The places that can still panic.
    pub checks: BTreeSet<Location>,
    /// If this is a specialised module, the places whose checks its guard makes before a launch.
    pub checks_on_host: Option<BTreeSet<Location>>,
    /// What may make it slow, each with a line that it applies to, if that is known.
    pub advice: BTreeSet<(Advice, Option<Location>)>,
    /// The optimised LLVM IR, before the target's own passes.
    pub ir: Listing,
    /// The PTX, or the SPIR-V disassembled.
    pub code: Listing,
}

/// Takes `kernel` through the passes of [`compile`](crate::compile).
pub fn inspect(kernel: &Kernel, variant: Variant, settings: &Settings) -> Result<Inspection> {
    let (context, target) = (Context::create(), variant.target);
    let module = Module::parse(&context, &kernel.bitcode).map_err(Error::Input)?;
    let mut shared = Job::new(module, &kernel.signature, settings);
    shared.target = passes::intrinsics::asks_for_target(&shared.module).then_some(target);
    shared.uses_matrices = variant.uses_matrices;
    let specialized = shared.run_shared_passes()?;
    let panics = std::mem::take(&mut shared.panics).finish().locations;
    let general_checks = checks::remaining(&shared, &panics);
    let is_specialized = specialized.is_some();
    let shared = specialized.unwrap_or(shared);
    let locals = shared.module.instructions().into_iter().filter(|local| local.is(Op::Alloca));
    let private_bytes = locals.map(|local| shared.module.extent_of(local).0).sum();
    let (checks, ir) = (checks::remaining(&shared, &panics), listing::ir(&shared));
    let checks_on_host = is_specialized.then(|| &general_checks - &checks);
    let advice = advice::of(&shared);

    let (context, signature) =
        (Context::create(), kernel.signature.of_module(shared.guard.as_ref()));
    let mut job = Job::for_target(&context, shared.hand_over(variant), &signature, settings);
    job.run(backend(target).passes)?;
    let code = match target {
        Target::Nvptx { .. } => listing::ptx(&mut job, target)?,
        _ => listing::spirv(&mut job, target)?,
    };
    let Job { shared_bytes, items_per_thread, needs, .. } = job;
    Ok(Inspection {
        shared_bytes,
        private_bytes,
        items_per_thread,
        needs,
        checks,
        checks_on_host,
        advice,
        ir,
        code,
    })
}
