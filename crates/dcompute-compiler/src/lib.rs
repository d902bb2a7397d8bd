//! Compiles the LLVM bitcode of dcompute kernels to PTX and SPIR-V.
//!
//! [`Llvm::load`] comes first. Then [`find_kernels`] gives each kernel of a crate a module of its own. [`compile`] takes one through
//! the passes that all targets share, which leave a single function, and then through each target's. A
//! kernel that asks for its target goes through the shared passes once for each.

mod analysis;
mod error;
mod inspect;
mod ir;
mod job;
mod kernel;
mod library;
mod lines;
mod nvptx;
mod opencl;
mod passes;
pub mod self_check;
mod spirv;
#[doc(hidden)]
pub mod testing;
mod vulkan;

pub use error::{Error, Frame, Rejection};
pub use inspect::{Inspection, Listing, inspect};
pub use ir::{LLVM_VARIABLE, Llvm, NoLlvm};
pub use job::Settings;
pub use kernel::{Kernel, Signature, Test, find_kernels};
pub use library::Library;

use dcompute_abi::{manifest, target::Target};
use job::{Backend, Job, Optimized};
use rayon::prelude::*;

/// The pass at which a kernel that is only checked stops.
const FIRST_OPTIMISATION: &str = "simplify";

/// A kernel, compiled.
pub struct Compiled {
    /// Its entry in the manifest.
    pub description: manifest::Kernel,
    /// The name and contents of each file that the entry names.
    pub files: Vec<(String, Vec<u8>)>,
}

/// A failure, with the target where only one target fails.
pub type Failure = (Option<Target>, Error);

fn backend(target: Target) -> &'static Backend {
    match target {
        Target::Nvptx { .. } => &nvptx::BACKEND,
        Target::Vulkan { .. } => &vulkan::BACKEND,
        Target::OpenCl { .. } => &opencl::BACKEND,
    }
}

/// Compiles `kernel` for each of `targets`, into files whose names begin with `stem`. With no
/// target it is only checked.
pub fn compile(
    kernel: &Kernel,
    targets: &[Target],
    stem: &str,
    settings: &Settings,
) -> Result<Compiled, Failure> {
    let (context, signature) = (ir::Context::create(), &kernel.signature);
    let module =
        ir::Module::parse(&context, &kernel.bitcode).map_err(|e| (None, Error::Input(e)))?;
    let mut shared = Job::new(module, signature, settings);
    let reflects = passes::placeholders::asks_for_target(&shared.module);
    if targets.is_empty() {
        // Any target serves: what is legal does not depend on it.
        shared.target = Some(Target::DEFAULTS[0]);
        let checks = passes::PASSES.iter().take_while(|(name, _)| *name != FIRST_OPTIMISATION);
        shared.run(&passes::PASSES[..checks.count()]).map_err(|error| (None, error))?;
    } else if !reflects {
        shared.run(passes::PASSES).map_err(|error| (None, error))?;
    }

    let mut optimized = Vec::new();
    for &target in targets {
        let mut job = shared.fork();
        if reflects {
            // All modules of a kernel number their panics in one table.
            (job.target, job.panics) = (Some(target), std::mem::take(&mut shared.panics));
            // Legality is settled before the target is.
            let blame = |error| ((!matches!(error, Error::Illegal(_))).then_some(target), error);
            job.run(passes::PASSES).map_err(blame)?;
            (shared.cooperates, shared.panics) = (job.cooperates, std::mem::take(&mut job.panics));
        }
        optimized.push(job.hand_over(target));
    }
    let lower = |optimized: Optimized| {
        let target = optimized.target;
        let (context, backend, mut files) = (ir::Context::create(), backend(target), Vec::new());
        let mut job = Job::for_target(&context, optimized, signature, settings);
        let lowered = job.run(backend.passes).map(|()| lines::simplify_names(&job));
        let code = lowered.and_then(|()| (backend.emit)(&mut job, target));
        let file = format!("{stem}.{}", target.file_suffix());
        files.push((file.clone(), code.map_err(|error| (Some(target), error))?));
        let constants = job.constants.map(|constants| {
            let file = format!("{file}.data");
            files.push((file.clone(), constants.bytes));
            manifest::Constants { file, align: constants.align, relocations: constants.relocations }
        });
        let (shared_bytes, needs) = (job.shared_bytes as usize, job.needs);
        let items_per_thread = job.items_per_thread.try_into().expect("a thread has an item");
        Ok((
            manifest::Module {
                target,
                file,
                items_per_thread,
                shared_bytes,
                private_bytes: job.private_bytes as usize,
                scratch_bytes: job.scratch_bytes as usize,
                needs,
                constants,
            },
            files,
        ))
    };
    // Collected in two steps, so that the error is always the first target's.
    let lowered: Vec<_> = optimized.into_par_iter().map(lower).collect();
    let (modules, files): (_, Vec<_>) = lowered.into_iter().collect::<Result<_, Failure>>()?;
    let description = manifest::Kernel {
        name: signature.plain_name().into(),
        entry: signature.entry_name(),
        block: signature.block,
        cooperates: shared.cooperates,
        parameters: signature.parameters.clone(),
        panics: shared.panics.finish(),
        modules,
    };
    Ok(Compiled { description, files: files.concat() })
}
