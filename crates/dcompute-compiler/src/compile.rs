//! Takes one kernel through the shared passes, and then through each target's in parallel.

use crate::error::{Error, Result};
use crate::ir::{Context, Module};
use crate::job::{Job, Optimized, Settings};
use crate::{ConstantData, Kernel, Signature, Variant, backend, lines, passes};
use dcompute_manifest::{self as manifest, target::Target};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

/// A kernel, compiled.
pub struct Compiled {
    /// Its entry in the manifest. No module has `constants` until the crate's data is linked.
    pub description: manifest::Kernel,
    /// For each module of the entry, its code and its constants.
    pub modules: Vec<(Vec<u8>, Option<ConstantData>)>,
    /// Whether a panic's message loses a part only because [`Settings::formats_panics`] is off.
    pub could_format_more: bool,
}

/// An error, with the targets that have it.
pub struct Failure {
    /// In the order in which they were asked for.
    pub targets: Vec<Target>,
    /// What went wrong.
    pub error: Error,
}

/// One module's entry in the manifest, its code and its constants.
type Lowered = (manifest::Module, Vec<u8>, Option<ConstantData>);

/// Compiles `kernel` for each of `targets`, and calls `finished` with the modules, whose files' names
/// begin with `stem`, or with every target's error.
///
/// The targets are tasks in `scope`, and the last to end calls `finished`. If this function waited
/// for them instead, rayon could run a slow kernel on the waiting thread, and hold this one up.
pub fn compile<'s>(
    scope: &rayon::Scope<'s>,
    kernel: &'s Kernel,
    targets: &'s [Target],
    stem: &str,
    settings: &'s Settings<'s>,
    finished: impl FnOnce(Result<Compiled, Vec<Failure>>) + Send + 's,
) {
    let (compiled, optimized) = match catch_panic(|| optimize(kernel, targets, settings)) {
        Ok((compiled, _)) if targets.is_empty() => return finished(Ok(compiled)),
        Ok(both) => both,
        Err(error) => return finished(Err(vec![Failure { targets: targets.into(), error }])),
    };
    let outcomes = Vec::from_iter(optimized.iter().map(|_| None));
    let shared = Arc::new(Mutex::new((outcomes, compiled, finished)));
    let handles = std::iter::repeat_n(shared, optimized.len());
    for (index, ((target, optimized), shared)) in optimized.into_iter().zip(handles).enumerate() {
        let stem = stem.to_owned();
        scope.spawn(move |_| {
            let lowered = catch_panic(|| lower(optimized?, &stem, &kernel.signature, settings));
            shared.lock().expect("no holder panics").0[index] = Some((target, lowered));
            if let Some(last) = Arc::into_inner(shared) {
                let (outcomes, compiled, finished) = last.into_inner().expect("no holder panics");
                finished(gather(compiled, outcomes.into_iter().flatten()));
            }
        });
    }
}

/// Compiles `kernel` for one target on this thread.
pub(crate) fn compile_here(
    kernel: &Kernel,
    target: Target,
    settings: &Settings,
) -> Result<Compiled> {
    let (compiled, mut optimized) = optimize(kernel, &[target], settings)?;
    let lowered = lower(optimized.remove(0).1?, "", &kernel.signature, settings);
    gather(compiled, [(target, lowered)].into_iter())
        .map_err(|mut failures| failures.remove(0).error)
}

fn catch_panic<T>(step: impl FnOnce() -> Result<T>) -> Result<T> {
    let panicked = |_| Err(Error::Bug("it panicked, as printed above".into()));
    catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(panicked)
}

/// What each module is made from, with the target that it is for. The general modules come first.
type Inputs = Vec<(Target, Result<Optimized>)>;

/// Runs the shared passes. Gives the kernel without its modules.
fn optimize(
    Kernel { signature, bitcode }: &Kernel,
    targets: &[Target],
    settings: &Settings,
) -> Result<(Compiled, Inputs)> {
    let context = Context::create();
    let module = Module::parse(&context, bitcode).map_err(Error::Input)?;
    let mut shared = Job::new(module, signature, settings);
    let asks_for_target = passes::intrinsics::asks_for_target(&shared.module);
    let specialized = if asks_for_target { None } else { shared.run_shared_passes()? };
    let (mut optimized, mut extra) = (Inputs::new(), Inputs::new());
    for variant @ Variant { asked, target, uses_matrices } in
        Variant::of_module(&shared.module, signature, targets)
    {
        let mut hand_over = |general: &Job, specialized: Option<&Job>| {
            extra.extend(specialized.map(|job| (asked, Ok(job.hand_over(variant)))));
            general.hand_over(variant)
        };
        if !asks_for_target {
            optimized.push((asked, Ok(hand_over(&shared, specialized.as_ref()))));
            continue;
        }
        // All modules of a kernel number their panics in one table.
        let mut job = shared.fork();
        (job.target, job.uses_matrices, job.panics) =
            (Some(target), uses_matrices, std::mem::take(&mut shared.panics));
        let outcome = job.run_shared_passes();
        if !uses_matrices || outcome.is_err() || passes::tiles::suits_matrices(&job.module) {
            optimized.push((asked, outcome.map(|own| hand_over(&job, own.as_ref()))));
        }
        (shared.cooperates, shared.panics) = (job.cooperates, std::mem::take(&mut job.panics));
        shared.far_off_in_std = job.far_off_in_std;
        shared.could_format_more |= job.could_format_more;
    }
    optimized.append(&mut extra);
    let description = manifest::Kernel {
        name: signature.plain_name().into(),
        entry: signature.entry_name(),
        block: signature.block,
        // On the CPU a phase or a tile kernel has one thread in each block, which never waits.
        cooperates: shared.cooperates && signature.phase.is_none() && !signature.has_tiles(),
        far_off_in_std: shared.far_off_in_std,
        parameters: signature.parameters.clone(),
        panics: shared.panics.finish(),
        modules: Vec::new(),
    };
    let could_format_more = shared.could_format_more;
    Ok((Compiled { description, modules: Vec::new(), could_format_more }, optimized))
}

/// Runs one target's passes and its emitter.
fn lower(
    optimized: Optimized,
    stem: &str,
    signature: &Signature,
    settings: &Settings,
) -> Result<Lowered> {
    let signature = signature.of_module(optimized.guard.as_ref());
    let (context, target) = (Context::create(), optimized.variant.target);
    let mut job = Job::for_target(&context, optimized, &signature, settings);
    job.run(backend(target).passes)?;
    lines::simplify_names(&job);
    let code = (backend(target).emit)(&mut job, target)?;
    let module = manifest::Module {
        target,
        file: format!("{stem}{}.{}", job.file_mark(), target.file_suffix()),
        items_per_thread: job.items_per_thread.try_into().expect("a thread has an item"),
        shared_bytes: job.shared_bytes as usize,
        dynamic_shared_bytes: job.dynamic_shared_bytes as usize,
        tensor_maps: job.tensor_maps.clone(),
        private_bytes: job.private_bytes as usize,
        scratch_bytes: job.scratch_bytes as usize,
        fusible_operations: job.fusible_operations,
        needs: job.needs,
        constants: None,
        guard: job.guard,
    };
    Ok((module, code, job.constants))
}

/// Targets that have the same error share one [`Failure`].
fn gather(
    mut compiled: Compiled,
    outcomes: impl Iterator<Item = (Target, Result<Lowered>)>,
) -> Result<Compiled, Vec<Failure>> {
    let mut failures = Vec::<Failure>::new();
    for (target, outcome) in outcomes {
        match outcome {
            Ok((module, code, constants)) => {
                compiled.description.modules.push(module);
                compiled.modules.push((code, constants));
            }
            Err(error) => match failures.iter_mut().find(|known| known.error == error) {
                Some(known) if known.targets.contains(&target) => {}
                Some(known) => known.targets.push(target),
                None => failures.push(Failure { targets: vec![target], error }),
            },
        }
    }
    if failures.is_empty() { Ok(compiled) } else { Err(failures) }
}
