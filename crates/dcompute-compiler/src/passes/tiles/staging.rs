//! Shares out a tile kernel's shared memory.
//!
//! After inlining, each call of `tile_staging` is one place that stages tiles. As far as the memory goes, each
//! place gets the least number of stages that it can use, in their order; then they take turns to get more. A place
//! without stages multiplies through the scratch memory, which also needs room. Whether that is used shows only once
//! the numbers of stages are folded, so a first attempt gives all room to the stages.

use super::literal;
use crate::intrinsic::Tiles;
use crate::ir::{Builder, GENERIC, SHARED, Value};
use crate::{error::Result, job::Job};
use dcompute_abi::launch::MAX_SHARED_BYTES;
use dcompute_abi::tiles::{Ring, STAGE_ALIGN, StageSignals};
use dcompute_manifest::target::Target;
use std::mem::offset_of;

/// What a block can have on each GPU from `sm_80` on. `sm_86`, `sm_89` and `sm_120` have no more.
const LEAST_OF_AMPERE: u64 = 99 << 10;

/// Room for padding, for signals, and for the words of the pass `tile-panics`.
const RESERVE: u64 = 2 << 10;

/// The shared array of the [`StageSignals`] of all stages that TMA fills.
pub const SIGNALS: &std::ffi::CStr = c"__dcompute_stage_signals";

pub fn run(job: &mut Job) -> Result<()> {
    let [start] = job.module.calls_to(Tiles::Start)[..] else { return Ok(()) };
    job.module
        .calls_to(Tiles::Places)
        .into_iter()
        .for_each(|call| call.replace_and_erase(start.operand(0)));
    start.erase();
    let device = match job.target {
        Some(Target::Nvptx { capability: 90, .. }) => MAX_SHARED_BYTES as u64,
        _ => LEAST_OF_AMPERE,
    };
    let room = (device / u64::from(job.signature.min_blocks.unwrap_or(1))).saturating_sub(RESERVE);
    let (original, most_scratch) = (job.module.duplicate(), scratch_bytes(job));
    if give_stages(job, room)? + scratch_bytes(job) > room {
        job.module = original;
        give_stages(job, room.saturating_sub(most_scratch))?;
    }
    let scratch = shared_array(job, scratch_bytes(job), STAGE_ALIGN);
    job.module
        .calls_to(Tiles::Scratch)
        .into_iter()
        .for_each(|call| call.replace_and_erase(generic(job, scratch)));
    job.llvm("globaldce")
}

fn scratch_bytes(job: &Job) -> u64 {
    job.module.calls_to(Tiles::Scratch).into_iter().map(|call| literal(call, 0)).max().unwrap_or(0)
}

fn shared_array(job: &Job, bytes: u64, align: usize) -> Value {
    let ty = job.module.constants().int(8).array(bytes);
    job.module.add_variable(ty, SHARED).with_align(align as u64)
}

fn generic(job: &Job, array: Value) -> Value {
    let constants = job.module.constants();
    constants.reinterpret(array, constants.pointer(GENERIC))
}

/// Returns the bytes that it has given away.
fn give_stages(job: &Job, room: u64) -> Result<u64> {
    let (places, mut used) = (job.module.calls_to(Tiles::Staging), 0);
    let places =
        Vec::from_iter(job.kernel().instructions().into_iter().filter(|it| places.contains(it)));
    let mut take = |place: Value, stages: u64| {
        let fits = used + stages * literal(place, 0) <= room;
        used += if fits { stages * literal(place, 0) } else { 0 };
        if fits { stages } else { 0 }
    };
    let mut counts = Vec::from_iter(places.iter().map(|&place| take(place, literal(place, 1))));
    for _ in 0..places.iter().map(|&place| literal(place, 2)).max().unwrap_or(0) {
        for (&place, count) in places.iter().zip(&mut counts) {
            *count += if (1..literal(place, 2)).contains(count) { take(place, 1) } else { 0 };
        }
    }
    let signal_bytes =
        |place: Value, count: u64| literal(place, 3) * count * size_of::<StageSignals>() as u64;
    let bytes = places.iter().zip(&counts).map(|(&place, &count)| signal_bytes(place, count)).sum();
    let signals = shared_array(job, bytes, align_of::<StageSignals>());
    signals.set_name(SIGNALS.to_str().expect("it is ASCII"));
    let stages = shared_array(job, used, STAGE_ALIGN);
    let [mut next, mut next_signals] = [stages, signals].map(|array| generic(job, array));
    let (b, mut rings) = (Builder::at_start(job.kernel()), Vec::new());
    for (&place, count) in places.iter().zip(counts) {
        let ring = b
            .alloca(b.int(8).array(size_of::<Ring>() as u64))
            .with_align(align_of::<Ring>() as u64);
        b.store(next, b.offset(ring, offset_of!(Ring, start) as u64));
        b.store(b.i32(count), b.offset(ring, offset_of!(Ring, stages) as u64));
        for field in [offset_of!(Ring, turn.index), offset_of!(Ring, turn.parity)] {
            b.store(b.i32(0), b.offset(ring, field as u64));
        }
        b.store(next_signals, b.offset(ring, offset_of!(Ring, signals) as u64));
        next = b.offset(next, count * literal(place, 0));
        next_signals = b.offset(next_signals, signal_bytes(place, count));
        rings.push(ring);
    }
    places.into_iter().zip(rings).for_each(|(place, ring)| place.replace_and_erase(ring));
    const FOLD: &str = "sroa,sccp,instcombine<no-verify-fixpoint>,simplifycfg";
    job.llvm(&format!("function({FOLD},{FOLD},adce)"))?;
    Ok(used)
}
