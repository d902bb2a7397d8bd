//! Gives meaning to the functions that the device library declares and nothing defines.
//!
//! Those that mean the same on every target are replaced here. The rest get the attributes that let
//! LLVM optimise around them, and each target replaces them last.

use crate::error::{Error, Result};
use crate::ir::{AtomicOp, Builder, GENERIC, Module, SHARED, Slot, Value};
use crate::job::Job;
use dcompute_abi::{image::ImageType, record::FloatMode, target::Target};
use rustc_hash::FxHashMap;
use std::ops::Range;

pub const LOCAL_ID: &str = "__dcompute_local_id";
pub const BLOCK_ID: &str = "__dcompute_block_id";
pub const BLOCK_SIZE: &str = "__dcompute_block_size";
pub const EXTENT: &str = "__dcompute_extent";
pub const REPORT: &str = "__dcompute_report";
pub const BARRIER: &str = "__dcompute_barrier";
pub const FENCE_BLOCK: &str = "__dcompute_fence_block";
pub const SHARED_ARRAY: &str = "__dcompute_shared";
pub const PER_THREAD_ARRAY: &str = "__dcompute_per_thread";

pub const SUBGROUP_SIZE: &str = "__dcompute_subgroup_size";
pub const SUBGROUP_COUNT: &str = "__dcompute_subgroup_count";
pub const SUBGROUP_ID: &str = "__dcompute_subgroup_id";
pub const LANE: &str = "__dcompute_lane";
/// Brings the living lanes of a subgroup together. The three below rely on that.
pub const CONVERGE: &str = "__dcompute_converge";
pub const SUBGROUP_BARRIER: &str = "__dcompute_subgroup_barrier";
/// `(word, condition) -> i32`: 32 lanes' worth of a ballot.
pub const BALLOT: &str = "__dcompute_ballot";
/// `(value, lane) -> i32`
pub const SHUFFLE: &str = "__dcompute_shuffle";

/// `(type, image, x, y, z) -> i128`, where the coordinates are floats from 0 to 1.
pub const SAMPLE: &str = "__dcompute_sample";
/// `(type, image, x, y, z) -> i128`
pub const READ_TEXEL: &str = "__dcompute_read_texel";
/// `(type, image, x, y, z, bits: i128)`
pub const WRITE_TEXEL: &str = "__dcompute_write_texel";

pub const RSQRT: &str = "__dcompute_rsqrt";
pub const FAST_SIN: &str = "__dcompute_fast_sin";
pub const FAST_COS: &str = "__dcompute_fast_cos";
pub const FAST_EXP2: &str = "__dcompute_fast_exp2";
pub const FAST_LOG2: &str = "__dcompute_fast_log2";

/// Those that make threads wait for each other.
pub const COOPERATING: [&str; 5] = [BARRIER, CONVERGE, SUBGROUP_BARRIER, BALLOT, SHUFFLE];

const PURE: [&str; 14] = [
    LOCAL_ID,
    BLOCK_ID,
    BLOCK_SIZE,
    EXTENT,
    REPORT,
    SUBGROUP_SIZE,
    SUBGROUP_COUNT,
    SUBGROUP_ID,
    LANE,
    RSQRT,
    FAST_SIN,
    FAST_COS,
    FAST_EXP2,
    FAST_LOG2,
];
/// Those whose first argument must stay a literal, which it would not if two calls were merged.
const TAKE_LITERALS: [&str; 8] =
    [LOCAL_ID, BLOCK_ID, BLOCK_SIZE, EXTENT, BALLOT, SAMPLE, READ_TEXEL, WRITE_TEXEL];

const TARGET_FAMILY: &str = "__dcompute_target_family";
const TARGET_VERSION: &str = "__dcompute_target_version";
const IS_FAST: &str = "__dcompute_is_fast";
const IS_STRICT: &str = "__dcompute_is_strict";
const ATOMIC_ADD: &str = "__dcompute_atomic_add";
const FREEZE_PREFIX: &str = "__dcompute_freeze_";
/// Stable Rust cannot name LLVM's intrinsics.
const INTRINSIC_PREFIX: &str = "__dcompute_llvm.";

const MAX_THREADS: u32 = 1024;

pub fn is_placeholder(name: &str) -> bool {
    name.starts_with("__dcompute_")
}

pub fn asks_for_target(module: &Module) -> bool {
    [TARGET_FAMILY, TARGET_VERSION].iter().any(|name| !module.calls_of(name).is_empty())
}

/// The axis that a call of [`LOCAL_ID`] or its kin asks about.
pub fn axis(call: Value) -> usize {
    call.operand(0).as_integer().expect("the library passes a literal") as usize
}

/// What a call of [`SAMPLE`] or its kin works on.
pub fn image_type(call: Value) -> ImageType {
    let packed = call.operand(0).as_integer().expect("the library passes a literal");
    ImageType::unpack(packed as u32).expect("the library packed it")
}

/// Calls one of the placeholders that take an axis, and promises a result in `range`.
fn along(builder: &Builder, name: &str, axis: usize, range: Range<u32>) -> Value {
    let call = builder.call_pure(name, builder.int(32), &[builder.i32(axis as u64)]);
    call.callee().add_attributes(Slot::Function, &["nomerge"]);
    call.bound_result(range.start.into()..range.end.into());
    call
}

/// This thread's position in its block along `axis`.
pub fn local_id(builder: &Builder, block: Option<[u32; 3]>, axis: usize) -> Value {
    match block.map_or(MAX_THREADS, |size| size[axis]) {
        1 => builder.i32(0),
        end => along(builder, LOCAL_ID, axis, 0..end),
    }
}

pub fn block_size(builder: &Builder, block: Option<[u32; 3]>, axis: usize) -> Value {
    match block {
        Some(size) => builder.i32(size[axis].into()),
        None => along(builder, BLOCK_SIZE, axis, 1..MAX_THREADS + 1),
    }
}

pub fn threads_per_block(builder: &Builder, block: Option<[u32; 3]>) -> Value {
    let [x, y, z] = [0, 1, 2].map(|axis| block_size(builder, block, axis));
    builder.mul(builder.mul(x, y), z)
}

pub fn run(job: &mut Job) -> Result<()> {
    let module = &job.module;
    job.cooperates = COOPERATING.iter().any(|name| !module.calls_of(name).is_empty());
    for function in module.functions() {
        let name = function.name();
        for call in if is_placeholder(&name) { function.calls() } else { Vec::new() } {
            if let Some(replacement) = replacement(job, &name, call) {
                call.replace_and_erase(replacement);
            }
        }
        if PURE.contains(&&*name) {
            function.mark_pure();
        } else if name == SAMPLE {
            // Not speculatable: the handle may be invalid where the call does not run.
            function
                .add_attributes(Slot::Function, &["memory", "nounwind", "willreturn", "nosync"]);
        }
        if TAKE_LITERALS.contains(&&*name) {
            function.add_attributes(Slot::Function, &["nomerge"]);
        }
    }
    allocate_shared_arrays(job)
}

fn replacement(job: &Job, name: &str, call: Value) -> Option<Value> {
    let (builder, block) = (Builder::before(call), job.signature.block);
    let target = || match job.target.expect("`asks_for_target` has seen the call") {
        Target::Nvptx { capability } => [0, capability],
        Target::Vulkan { minor } => [1, minor],
        Target::OpenCl { version } => [2, version],
    };
    Some(match name {
        LOCAL_ID => local_id(&builder, block, axis(call)),
        BLOCK_SIZE => block_size(&builder, block, axis(call)),
        TARGET_FAMILY => builder.i32(target()[0].into()),
        TARGET_VERSION => builder.i32(target()[1].into()),
        IS_FAST => call.ty().constant((job.signature.float == FloatMode::Fast).into()),
        IS_STRICT => call.ty().constant((job.signature.float == FloatMode::Strict).into()),
        ATOMIC_ADD => {
            builder.atomic(AtomicOp::LLVMAtomicRMWBinOpFAdd, call.operand(0), call.operand(1))
        }
        _ if name.starts_with(FREEZE_PREFIX) => builder.freeze(call.operand(0)),
        _ => {
            let intrinsic = format!("llvm.{}", name.strip_prefix(INTRINSIC_PREFIX)?);
            builder.call_named(&intrinsic, call.ty(), &call.arguments())
        }
    })
}

/// Each use of `shared!` has a `TypeId` of its own, and gets one array however often it is inlined.
fn allocate_shared_arrays(job: &Job) -> Result<()> {
    let threads = job.signature.block.map_or(MAX_THREADS, |size| size.iter().product());
    let mut arrays = FxHashMap::default();
    for call in job.module.instructions() {
        let count = match call.called_name().as_deref() {
            Some(SHARED_ARRAY) => 1,
            Some(PER_THREAD_ARRAY) => u64::from(threads),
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
