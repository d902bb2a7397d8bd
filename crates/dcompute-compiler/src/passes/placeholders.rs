//! Gives meaning to the functions that the device library declares and nothing defines.
//!
//! Those that mean the same on every target are replaced here. The rest get the attributes that let
//! LLVM optimise around them, and each target replaces them last.

use crate::error::{Error, Result};
use crate::ir::{Builder, GENERIC, SHARED, Value};
use crate::job::Job;
use rustc_hash::FxHashMap;

pub const LOCAL_ID: &str = "__dcompute_local_id";
pub const BLOCK_ID: &str = "__dcompute_block_id";
pub const EXTENT: &str = "__dcompute_extent";
pub const BARRIER: &str = "__dcompute_barrier";
pub const RSQRT: &str = "__dcompute_rsqrt";
pub const SHARED_ARRAY: &str = "__dcompute_shared";
const BLOCK_SIZE: &str = "__dcompute_block_size";
const FREEZES: [&str; 4] =
    ["__dcompute_freeze_8", "__dcompute_freeze_16", "__dcompute_freeze_32", "__dcompute_freeze_64"];

pub fn is_placeholder(name: &str) -> bool {
    [LOCAL_ID, BLOCK_ID, EXTENT, BARRIER, RSQRT, SHARED_ARRAY, BLOCK_SIZE].contains(&name)
        || FREEZES.contains(&name)
}

/// The axis that a call of [`LOCAL_ID`] or its kin asks about.
pub fn axis(call: Value) -> usize {
    call.operand(0).as_integer().expect("the library passes a literal") as usize
}

/// This thread's position in its block along `axis`.
pub fn local_id(builder: &Builder, block: [u32; 3], axis: usize) -> Value {
    if block[axis] == 1 {
        return builder.i32(0);
    }
    let call = builder.call_named(LOCAL_ID, builder.int(32), &[builder.i32(axis as u64)]);
    call.callee().mark_pure();
    call.bound_result(block[axis].into());
    call
}

pub fn run(job: &mut Job) -> Result<()> {
    let (module, block) = (&job.module, job.signature.block);
    for call in FREEZES.iter().flat_map(|name| module.calls_of(name)) {
        call.replace_and_erase(Builder::before(call).freeze(call.operand(0)));
    }
    for call in module.calls_of(BLOCK_SIZE) {
        call.replace_and_erase(call.ty().constant(block[axis(call)].into()));
    }
    for call in module.calls_of(LOCAL_ID) {
        call.replace_and_erase(local_id(&Builder::before(call), block, axis(call)));
    }
    for name in [BLOCK_ID, EXTENT, RSQRT] {
        module.function(name).into_iter().for_each(Value::mark_pure);
    }
    job.has_barrier = module.function(BARRIER).is_some_and(Value::is_used);
    allocate_shared_arrays(job)
}

/// Each use of `shared!` has a `TypeId` of its own, and gets one array however often it is inlined.
fn allocate_shared_arrays(job: &Job) -> Result<()> {
    let mut arrays = FxHashMap::default();
    let calls = job.module.instructions().into_iter();
    for call in calls.filter(|call| call.called_name().is_some_and(|name| name == SHARED_ARRAY)) {
        let [size, align] = [1, 2].map(|index| call.operand(index).as_integer());
        let (Some(identity), Some(size), Some(align)) =
            (call.operand(0).initializer(), size, align)
        else {
            return Err(Error::Bug(format!("a shared array is not constant: {call}")));
        };
        let builder = Builder::before(call);
        let new =
            || job.module.add_variable(builder.int(8).array(size.max(1)), SHARED).with_align(align);
        let array = *arrays.entry(identity).or_insert_with(new);
        call.replace_and_erase(builder.reinterpret(array, builder.pointer(GENERIC)));
    }
    Ok(())
}
