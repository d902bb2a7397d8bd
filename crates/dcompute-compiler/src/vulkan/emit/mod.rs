//! Writes the lowered kernel as SPIR-V.

mod access;
mod control;
mod dialect;
mod images;
mod instruction;
mod intrinsics;
mod matrices;
mod scratch;

use super::structure::structure;
use crate::analysis::graph::Graph;
use crate::error::{Error, Result};
use crate::ir::Value;
use crate::spirv::writer::Writer;
use crate::{job::Job, passes::limits};
use dcompute_abi::record::FloatMode;
use dcompute_manifest::{Need, Parameter, target::Target};
use rspirv::spirv::{Decoration, Word};
use rustc_hash::FxHashMap;

struct Emitter<'a> {
    out: Writer,
    graph: &'a Graph,
    parameters: &'a [Parameter],
    /// The result of each instruction, and the variable for each array.
    ids: FxHashMap<Value, Word>,
    /// The variables of phis.
    phis: FxHashMap<Value, Word>,
    /// The variables of values that are used outside the construct that defines them.
    spills: FxHashMap<Value, Word>,
    /// The arrays that lie in scratch memory.
    columns: FxHashMap<Value, scratch::Column>,
    /// See [`scratch::paddable`].
    paddable: Vec<Value>,
    /// The sums and products that the kernel's float mode lets a driver fuse.
    fusible: Vec<Word>,
    scopes: control::Scopes,
    /// See [`Self::start_lane_zero`].
    lane_zero: Word,
    /// Whether this is a tile kernel that loads its factors long before it uses them.
    loads_ahead: bool,
    /// The node whose code is being written.
    node: usize,
}

pub fn emit(job: &mut Job, target: Target) -> Result<Vec<u8>> {
    let Target::Vulkan { minor } = target else { unreachable!("chosen by the target") };
    let graph = Graph::of(job.kernel());
    let structure = structure(&graph.successors);
    let structure =
        structure.ok_or_else(|| Error::Bug("the control flow is irreducible".into()))?;
    let mut emitter = Emitter {
        out: Writer::new(&dialect::DIALECT),
        graph: &graph,
        parameters: &job.signature.parameters,
        ids: FxHashMap::default(),
        phis: FxHashMap::default(),
        spills: FxHashMap::default(),
        columns: FxHashMap::default(),
        paddable: scratch::paddable(&job.module),
        fusible: Vec::new(),
        scopes: control::Scopes::of(&structure)?,
        lane_zero: 0,
        loads_ahead: job.uses_matrices,
        node: 0,
    };
    let (entry, scratch) = (emitter.out.id(), scratch::lay_out(&job.module));
    emitter.out.begin_block(entry);
    emitter.start_lane_zero();
    emitter.start_scratch(&scratch, job.signature.block);
    emitter.body(&structure)?;
    job.scratch_bytes = scratch.1;
    job.shared_bytes = limits::shared_bytes(&job.module);
    // Mesa would reorder these as well. They come last, so that the runtime can take the decorations out.
    for &id in &emitter.fusible {
        emitter.out.decorate(id, Decoration::NoContraction, None);
    }
    job.fusible_operations = emitter.fusible.len();
    job.needs = emitter.out.needs.clone();
    if job.signature.float == FloatMode::Fast {
        // The module still asks for these, and the runtime takes that out for a device that lacks them.
        job.needs.retain(|need| !matches!(need, Need::ExactFloat32 | Need::ExactFloat64));
    }
    let version = if minor == 2 { 5 } else { 6 };
    Ok(emitter.out.finish(version, &job.signature.entry_name(), job.signature.block))
}
