//! PTX, through LLVM's NVPTX back end.

mod approximations;
mod atomics;
mod clamps;
mod constants;
mod converted_bits;
mod copies;
mod exits;
mod float_atomics;
mod halves;
mod images;
mod intrinsics;
mod large_shared;
mod narrow_stores;
mod negated_shifts;
mod negation;
mod retry_loops;
mod signs;
mod statement;
mod tables;
mod tma;
mod versions;
mod wide_loads;

use crate::error::{Error, Result};
use crate::ir::Machine;
use crate::job::{Backend, Job};
use crate::passes::{limits, undefined};
use dcompute_manifest::target::Target;

pub const BACKEND: Backend = Backend {
    passes: &[
        ("locks", crate::passes::locks::run),
        ("nvptx-halves", halves::run),
        ("nvptx-copies", copies::run),
        ("nvptx-wide-loads", wide_loads::run),
        ("nvptx-float-atomics", float_atomics::run),
        ("nvptx-atomics", atomics::run),
        ("nvptx-tables", tables::run),
        ("nvptx-constants", constants::run),
        ("nvptx-tma", tma::run),
        ("nvptx-large-shared", large_shared::run),
        ("nvptx-images", images::run),
        ("nvptx-intrinsics", intrinsics::run),
        ("nvptx-signs", signs::run),
        ("nvptx-approximations", approximations::run),
        ("nvptx-negated-shifts", negated_shifts::run),
        ("nvptx-exits", exits::separate),
        ("nvptx-retry-loops", retry_loops::run),
        ("nvptx-undefined", undefined::define_phis),
    ],
    emit,
};

fn emit(job: &mut Job, target: Target) -> Result<Vec<u8>> {
    job.llvm("globaldce")?;
    job.shared_bytes = job.dynamic_shared_bytes + limits::shared_bytes(&job.module);
    // Mangled names hold hashes that differ from one machine to the next.
    let variables = job.module.variables().into_iter();
    for (index, variable) in variables.filter(|variable| variable.is_local()).enumerate() {
        variable.set_name(&format!("$data{index}"));
    }
    let kernel = job.kernel();
    kernel.use_ptx_kernel_convention();
    match job.signature.block {
        Some([x, y, z]) => kernel.add_text_attribute("nvvm.reqntid", &format!("{x},{y},{z}")),
        // This holds the kernel to few enough registers for the largest block.
        None => kernel.add_text_attribute("nvvm.maxntid", "1024"),
    }
    if let Some(blocks) = job.signature.min_blocks {
        kernel.add_text_attribute("nvvm.minctasm", &blocks.to_string());
    }
    kernel.set_name(&job.signature.entry_name());
    // The driver optimises anyway, but it cannot always tell which memory an access goes to.
    let is_huge = job.is_huge();
    if is_huge {
        job.llvm("function(infer-address-spaces,early-cse)")?;
    }
    let version = versions::needed(&job.module, target);
    let machine = Machine::new(&target.version(), versions::of_target(target), !is_huge);
    let ptx = machine.assemble(&job.module).map_err(Error::Bug)?;
    let mend = |line: &str| {
        narrow_stores::truncate_first(line)
            .or_else(|| negation::keep_wrap(line))
            .or_else(|| versions::declare(line, version))
    };
    let ptx = statement::rewrite(&ptx, mend);
    // These must also see the conversions that the first two have added.
    let (bits, clamps) = (converted_bits::separator(&ptx), clamps::separator(&ptx));
    Ok(statement::rewrite(&ptx, |line| bits(line).or_else(|| clamps(line))).into())
}
