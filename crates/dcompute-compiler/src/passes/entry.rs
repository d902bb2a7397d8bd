//! Adds the function that a launch starts.
//!
//! It takes the launch header, then each argument as `ParameterLayout` orders them, and hands them
//! to the Rust entry function as an array of `RawArgument`.

use crate::error::{Error, Result};
use crate::ir::{Builder, GENERIC, GLOBAL, Linkage, Op, SHARED, Slot, Value};
use crate::job::{Job, KERNEL};
use crate::kernel::RUST_ENTRY;
use dcompute_abi::launch::{LaunchHeader, MAX_PARAMETER_BYTES, SHARED_GRANULE};
use dcompute_abi::record::{ParameterKind, RawArgument};
use dcompute_manifest::{Parameter, ParameterLayout};
use std::mem::offset_of;

/// The shared memory that holds the arrays whose lengths the launch chooses.
pub const LAUNCH_SHARED: &std::ffi::CStr = c"__dcompute_launch_shared";

/// Each parameter, with the index of the first that stands for it in the kernel function.
pub fn positions(parameters: &[Parameter]) -> impl Iterator<Item = (usize, &Parameter)> {
    parameters.iter().scan(1, |next, parameter| {
        Some((std::mem::replace(next, *next + parameter.field_count()), parameter))
    })
}

/// Whether `load` reads a fixed part of the header, or of a value that nothing changes.
pub fn reads_parameter(load: Value) -> bool {
    let (kernel, pointer) = (load.block().function(), load.operand(0));
    let is_field = pointer.is(Op::Gep) && pointer.operands().skip(1).all(Value::is_constant);
    let base = if is_field { pointer.operand(0) } else { pointer };
    let index = kernel.parameters().iter().position(|&parameter| parameter == base);
    index.is_some_and(|index| {
        kernel.by_value_type(index).is_some()
            && kernel.has_attribute(Slot::Parameter(index), "readonly")
    })
}

pub fn run(job: &mut Job) -> Result<()> {
    let parameters = &job.signature.parameters;
    let header = size_of::<LaunchHeader>();
    let bytes = ParameterLayout::of(parameters).size;
    if bytes > MAX_PARAMETER_BYTES {
        return Err(Error::Limit {
            problem: format!(
                "its parameters take {} bytes, and the limit is {}",
                bytes - header,
                MAX_PARAMETER_BYTES - header
            ),
            help: "pass large values in a buffer, as `&[T]`",
        });
    }
    let kernel = declare(job);
    let inputs = kernel.parameters();
    let builder = Builder::at_end(kernel.append_block());
    let stride = size_of::<RawArgument>() as u64;
    let array =
        builder.alloca(builder.int(8).array(stride * parameters.len() as u64)).with_align(8);
    for (index, (position, parameter)) in (0..).zip(positions(parameters)) {
        let field = |offset: usize| builder.offset(array, index * stride + offset as u64);
        let pointer = match parameter.field_count() {
            0 => builder.i64(parameter.align as u64),
            _ if parameter.kind == ParameterKind::Shared => {
                builder.offset(launch_shared(job, parameter)?, inputs[position])
            }
            _ => inputs[position],
        };
        let length =
            if parameter.field_count() == 2 { inputs[position + 1] } else { builder.i64(0) };
        let pointer = builder.reinterpret(pointer, builder.pointer(GENERIC));
        builder.store(pointer, field(offset_of!(RawArgument, pointer)));
        builder.store(length, field(offset_of!(RawArgument, length)));
    }
    let entry = job.module.function(RUST_ENTRY).expect("every kernel has one");
    entry.set_linkage(Linkage::LLVMInternalLinkage);
    entry.add_attributes(Slot::Function, &["alwaysinline"]);
    builder.call(entry, &[array]);
    builder.ret(None);
    Ok(())
}

/// Gives the kernel a further parameter, which is passed by value. Returns its position.
pub fn add_value_parameter(job: &Job, size: usize, align: usize) -> usize {
    let kernel = job.module.add_parameter(job.kernel(), job.module.constants().pointer(GENERIC));
    let position = kernel.parameters().len() - 1;
    pass_by_value(job, kernel, Slot::Parameter(position), size, align);
    position
}

fn pass_by_value(job: &Job, kernel: Value, slot: Slot, size: usize, align: usize) {
    kernel.add_type_attribute(slot, "byval", job.module.constants().int(8).array(size as u64));
    kernel.add_number_attribute(slot, "align", align as u64);
}

fn launch_shared(job: &Job, parameter: &Parameter) -> Result<Value> {
    let Parameter { name, align, .. } = parameter;
    if job.signature.parameters.iter().any(|parameter| parameter.kind.is_item()) {
        return Err(Error::Limit {
            problem: format!(
                "it has `#[item]` parameters, so it cannot use the shared memory `{name}`"
            ),
            help: "take `Global<T>`, and index it by `global_id()`",
        });
    }
    if *align > SHARED_GRANULE {
        return Err(Error::Limit {
            problem: format!(
                "the elements of `{name}` are aligned to {align} bytes, and the limit is {SHARED_GRANULE}"
            ),
            help: "use `shared!`, whose arrays may have any alignment",
        });
    }
    let ty = job.module.constants().int(8).array(0);
    let declare = || job.module.declare_variable(LAUNCH_SHARED, ty, SHARED);
    Ok(job.module.variable(LAUNCH_SHARED).unwrap_or_else(declare).with_align(SHARED_GRANULE as u64))
}

fn declare(job: &Job) -> Value {
    let (parameters, types) = (&job.signature.parameters, job.module.constants());
    let mut inputs = vec![types.pointer(GENERIC)];
    for parameter in parameters {
        let first = match parameter.kind {
            // A target may move constant data out of global memory.
            ParameterKind::Value | ParameterKind::Constant => types.pointer(GENERIC),
            kind if kind.is_buffer() => types.pointer(GLOBAL),
            _ => types.int(64),
        };
        inputs.extend(&[first, types.int(64)][..parameter.field_count()]);
    }
    let kernel = job.module.add_function(KERNEL, types.void().function(&inputs));
    kernel.add_attributes(Slot::Function, &["convergent", "nounwind"]);
    // LLVM infers nothing about a weak function. What it would infer stops holding once panics return.
    kernel.set_linkage(Linkage::LLVMWeakAnyLinkage);
    let by_value = |slot, size, align| pass_by_value(job, kernel, slot, size, align);
    by_value(Slot::Parameter(0), size_of::<LaunchHeader>(), align_of::<LaunchHeader>());
    for (position, parameter) in positions(parameters).filter(|(_, each)| each.field_count() > 0) {
        let slot = Slot::Parameter(position);
        if parameter.kind == ParameterKind::Value {
            by_value(slot, parameter.size, parameter.align);
        } else if parameter.kind.is_buffer() {
            kernel.add_number_attribute(slot, "align", parameter.align as u64);
            kernel.add_attributes(slot, &["nonnull", "noundef"]);
        }
    }
    kernel
}
