//! Tells LLVM the effects of our intrinsics, and replaces those whose meaning is known by now.

use crate::error::{Error, Result};
use crate::intrinsic::{self, Effect, Native, Portable};
use crate::ir::{AtomicOp, Builder, GENERIC, Module, SHARED, Value};
use crate::job::Job;
use dcompute_abi::{image::ImageType, intrinsics::Family, record::FloatMode};
use dcompute_manifest::{FarOff, target::Target};
use rustc_hash::FxHashMap;
use std::ops::Range;

const MAX_THREADS: u32 = 1024;

/// Whether the compiler gives meaning to `symbol`: an intrinsic, or a marker that a pass has left.
pub fn is_ours(symbol: &str) -> bool {
    symbol.starts_with("__dcompute_")
}

pub fn asks_for_target(module: &Module) -> bool {
    let questions = [Portable::TargetFamily, Portable::TargetVersion, Portable::TargetIsSpecific];
    questions.into_iter().any(|question| !module.calls_to(question).is_empty())
}

/// The axis that a call of [`Native::LocalId`] or its kin asks about.
pub fn axis(call: Value) -> usize {
    call.operand(0).as_integer().expect("the library passes a literal") as usize
}

/// What a call of [`Native::Sample`] or its kin works on.
pub fn image_type(call: Value) -> ImageType {
    let packed = call.operand(0).as_integer().expect("the library passes a literal");
    ImageType::unpack(packed as u32).expect("the library packed it")
}

/// Calls one of the intrinsics that take an axis, and promises a result in `range`.
fn along(builder: &Builder, intrinsic: Native, axis: usize, range: Range<u32>) -> Value {
    let call = builder.call_intrinsic(intrinsic, &[builder.i32(axis as u64)]);
    call.bound_result(range.start.into()..range.end.into());
    call
}

/// This thread's position in its block along `axis`.
pub fn local_id(builder: &Builder, block: Option<[u32; 3]>, axis: usize) -> Value {
    match block.map_or(MAX_THREADS, |size| size[axis]) {
        1 => builder.i32(0),
        end => along(builder, Native::LocalId, axis, 0..end),
    }
}

pub fn block_size(builder: &Builder, block: Option<[u32; 3]>, axis: usize) -> Value {
    match block {
        Some(size) => builder.i32(size[axis].into()),
        None => along(builder, Native::BlockSize, axis, 1..MAX_THREADS + 1),
    }
}

pub fn threads_per_block(builder: &Builder, block: Option<[u32; 3]>) -> Value {
    let [x, y, z] = [0, 1, 2].map(|axis| block_size(builder, block, axis));
    builder.mul(builder.mul(x, y), z)
}

pub fn run(job: &mut Job) -> Result<()> {
    for call in job.module.calls_to(Portable::FarOffInStd) {
        let far_off =
            if call.operand(0).is_zero() { FarOff::Everywhere } else { FarOff::UnderMingw };
        job.far_off_in_std = job.far_off_in_std.max(Some(far_off));
        call.erase();
    }
    for function in job.module.functions().into_iter().filter(|it| is_ours(&it.name())) {
        intrinsic::annotate(function);
        for call in function.calls() {
            job.cooperates |= intrinsic::effects(function).contains(&Effect::Cooperates);
            if let Some(replacement) = replacement(job, call) {
                call.replace_and_erase(replacement);
            }
        }
    }
    allocate_shared_arrays(job)
}

fn replacement(job: &Job, call: Value) -> Option<Value> {
    let (builder, block) = (Builder::before(call), job.signature.block);
    if call.is_call_of(Native::LocalId) {
        return Some(local_id(&builder, block, axis(call)));
    } else if call.is_call_of(Native::BlockSize) {
        return Some(block_size(&builder, block, axis(call)));
    } else if let Some(name) =
        call.called_name()?.strip_prefix(dcompute_abi::intrinsic_symbol!(llvm))
    {
        return Some(builder.call_named(&format!("llvm.{name}"), call.ty(), &call.arguments()));
    }
    let target = || match job.target.expect("`asks_for_target` has seen the call") {
        Target::Nvptx { capability, .. } => (Family::Nvptx, capability),
        Target::Vulkan { minor } => (Family::Vulkan, minor),
        Target::OpenCl { version } => (Family::OpenCl, version),
    };
    Some(match call.intrinsic()? {
        Portable::TargetFamily => builder.i32(target().0 as u64),
        Portable::TargetVersion => builder.i32(target().1.into()),
        Portable::TargetIsSpecific => call
            .ty()
            .constant(matches!(job.target, Some(Target::Nvptx { is_specific: true, .. })).into()),
        Portable::IsFast => call.ty().constant((job.signature.float == FloatMode::Fast).into()),
        Portable::IsStrict => call.ty().constant((job.signature.float == FloatMode::Strict).into()),
        Portable::AtomicAdd => {
            builder.atomic(AtomicOp::LLVMAtomicRMWBinOpFAdd, call.operand(0), call.operand(1))
        }
        Portable::Freeze8 | Portable::Freeze16 | Portable::Freeze32 | Portable::Freeze64 => {
            builder.freeze(call.operand(0))
        }
        // These are left to `run`, to `allocate_shared_arrays`, and to the passes `launch-header`,
        // `inline-ptx`, `unroll-hints` and `decode-panics`.
        Portable::FarOffInStd
        | Portable::SharedArray
        | Portable::PerThreadArray
        | Portable::Extent
        | Portable::Report
        | Portable::InlinePtx
        | Portable::Unroll
        | Portable::PanicFormatter => return None,
    })
}

/// Each use of `shared!` has a `TypeId` of its own, and gets one array however often it is inlined.
fn allocate_shared_arrays(job: &Job) -> Result<()> {
    let threads = job.signature.block.map_or(MAX_THREADS, |size| size.iter().product());
    let mut arrays = FxHashMap::default();
    for call in job.module.instructions() {
        let count = match call.intrinsic() {
            Some(Portable::SharedArray) => 1,
            Some(Portable::PerThreadArray) => u64::from(threads),
            _ => continue,
        };
        let [size, align] = [1, 2].map(|index| call.operand(index).as_integer());
        let (Some(identity), Some(size), Some(align)) =
            (call.operand(0).initializer(), size, align)
        else {
            return Err(Error::Bug(format!("a shared array is not constant: {call}")));
        };
        let builder = Builder::before(call);
        let ty = builder.int(8).array((size * count).max(1));
        let new = || job.module.add_variable(ty, SHARED).with_align(align);
        let array = *arrays.entry(identity).or_insert_with(new);
        call.replace_and_erase(builder.reinterpret(array, builder.pointer(GENERIC)));
    }
    Ok(())
}
