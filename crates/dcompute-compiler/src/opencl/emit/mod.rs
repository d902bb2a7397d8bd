//! Writes the lowered kernel as SPIR-V 1.0, which every driver that takes SPIR-V reads.

mod access;
mod control;
mod images;
mod instruction;
mod intrinsics;

use crate::error::Result;
use crate::ir::Value;
use crate::job::Job;
use crate::spirv::writer::{Dialect, Writer};
use dcompute_manifest::opencl::{Argument, arguments, entry_point};
use dcompute_manifest::target::Target;
use dcompute_manifest::{Need, Parameter};
use rspirv::spirv::*;
use rustc_hash::FxHashMap;

const DIALECT: Dialect = Dialect {
    capabilities: &[Capability::Addresses, Capability::Kernel, Capability::Int64],
    extended_instructions: "OpenCL.std",
    addressing: AddressingModel::Physical64,
    memory: MemoryModel::OpenCL,
    execution: ExecutionModel::Kernel,
};

struct Emitter<'a> {
    out: Writer,
    parameters: &'a [Parameter],
    /// Each argument of the entry point, with its id.
    arguments: Vec<(Argument, Word)>,
    /// Where each shared array begins in the argument that holds them all.
    shared_offsets: FxHashMap<Value, u64>,
    /// The result of each instruction, and the variable for each private array.
    ids: FxHashMap<Value, Word>,
}

impl Emitter<'_> {
    fn declare_argument(&mut self, argument: Argument) {
        let long = self.out.uint(64);
        let ty = match argument {
            Argument::Value { .. } => long,
            Argument::Address(_) | Argument::Block => {
                // A pointer to anything wider would promise that alignment.
                let byte = self.narrow_uint(8);
                self.out.pointer(StorageClass::CrossWorkgroup, byte)
            }
            Argument::Image(index) => self.image_type(index),
            Argument::Sampler(_) => self.out.intern(Op::TypeSampler, None, vec![]),
            Argument::Shared => self.out.pointer(StorageClass::Workgroup, long),
        };
        self.arguments.push((argument, self.out.parameter(ty)));
    }

    fn argument(&self, wanted: Argument) -> Word {
        self.arguments.iter().find(|(each, _)| *each == wanted).expect("all are declared").1
    }
}

pub fn emit(job: &mut Job, _: Target) -> Result<Vec<u8>> {
    let (shared_offsets, shared_bytes) = access::lay_out_shared(&job.module);
    let mut emitter = Emitter {
        out: Writer::new(&DIALECT),
        parameters: &job.signature.parameters,
        arguments: Vec::new(),
        shared_offsets,
        ids: FxHashMap::default(),
    };
    arguments(emitter.parameters).into_iter().for_each(|each| emitter.declare_argument(each));
    emitter.body(job.kernel())?;

    let mut out = emitter.out;
    // Every device of the full profile keeps infinities, NaNs and the sign of zero.
    out.needs.retain(|need| !matches!(need, Need::ExactFloat32 | Need::ExactFloat64));
    out.capabilities.extend(out.needs.iter().filter_map(|need| match need {
        Need::Float64 => Some(Capability::Float64),
        Need::Atomics64 | Need::SharedAtomics64 => Some(Capability::Int64Atomics),
        _ => None,
    }));
    (job.shared_bytes, job.needs) = (shared_bytes, out.needs.clone());
    job.private_bytes = access::private_bytes(&job.module);
    let mut modes = vec![(ExecutionMode::ContractionOff, Vec::new())];
    modes.extend(job.signature.block.map(|size| (ExecutionMode::LocalSize, size.into())));
    Ok(out.assemble(0, &entry_point(&job.signature.entry_name()), modes))
}
