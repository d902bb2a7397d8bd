//! The passes for tile kernels. `dcompute/src/platform/gpu/tiles` has the algorithms.
//!
//! A tile kernel is written as one thread, and all threads of a block run it. They differ only in which elements of
//! tiles they hold, and act on those only between the markers `enter_closures` and `leave_closures`. So everywhere
//! else the whole block takes one path, which tensor cores and SPIR-V's barriers demand.

mod closures;
pub mod legality;
pub mod panics;
pub mod spare_room;
pub mod staging;
mod ways;

use super::intrinsics::{local_id, threads_per_block};
use crate::intrinsic::{Native, Tiles};
use crate::ir::{Block, Builder, Module, SHARED, Value};
use crate::{error::Result, job::Job};
use dcompute_abi::tiles::Format;
use rustc_hash::FxHashSet;

/// An argument of an intrinsic that the library always passes as a literal.
pub fn literal(call: Value, index: usize) -> u64 {
    call.operand(index).as_integer().expect("the library passes a literal")
}

/// The format that a call names in its first argument.
pub fn format(call: Value) -> Format {
    Format::ALL[literal(call, 0) as usize]
}

/// Whether `sm_90a` would use `wgmma` for one of the module's products.
pub fn suits_wgmma(module: &Module) -> bool {
    module.calls_to(Tiles::Product).into_iter().any(|product| literal(product, 3) != 0)
}

/// Whether the shared passes have left a kernel in which cooperative matrices are safe. One whose barriers are not
/// aligned may become a state machine, and NVIDIA's driver (580) then gives wrong products.
pub fn suits_matrices(module: &Module) -> bool {
    module.calls_to(Native::Barrier).is_empty()
}

/// Replaces what a tile kernel has in place of the intrinsics that it may not call itself.
pub fn replace_intrinsics(job: &mut Job) -> Result<()> {
    if !job.signature.has_tiles() {
        return Ok(());
    }
    let ways = ways::choose(job);
    for call in job.module.instructions() {
        let Some(intrinsic) = call.intrinsic() else { continue };
        let (b, block) = (Builder::before(call), job.signature.block);
        let native = |intrinsic: Native| b.call_intrinsic(intrinsic, &[]);
        let replacement = match intrinsic {
            Tiles::Block => b.call_intrinsic(Native::BlockId, &[b.i32(0)]),
            // The pipeline has full subgroups, and a block has a power of two of threads.
            Tiles::Thread if job.uses_matrices => {
                let first = b.mul(native(Native::SubgroupId), native(Native::SubgroupSize));
                b.and(b.add(first, native(Native::Lane)), b.sub(threads_per_block(&b, block), 1))
            }
            Tiles::Thread => local_id(&b, block, 0),
            Tiles::Threads => threads_per_block(&b, block),
            Tiles::Barrier => native(Native::Barrier),
            Tiles::UsesMatrices => call.ty().constant(job.uses_matrices.into()),
            Tiles::SharedAddress => {
                b.resize(b.bits_of(b.reinterpret(call.operand(0), b.pointer(SHARED))), 32)
            }
            Tiles::Ways => b.i32(ways),
            // The pass `tile-legality` has shown that the kernel reaches no refusal.
            Tiles::Product | Tiles::DivideWays | Tiles::RefuseShape => {
                call.erase();
                continue;
            }
            // These are left to the passes `tile-staging`, `tile-panics` and `nvptx-tma`.
            Tiles::Start
            | Tiles::TensorMaps
            | Tiles::Places
            | Tiles::Staging
            | Tiles::Scratch
            | Tiles::EnterClosures
            | Tiles::LeaveClosures => continue,
        };
        call.replace_and_erase(replacement);
    }
    Ok(())
}

/// The instructions that can run after `start`, up to and with the first on each path that `ends`.
fn reached_from(start: Value, ends: impl Fn(Value) -> bool) -> Vec<Value> {
    let (mut reached, mut seen, mut pending) =
        (Vec::new(), FxHashSet::<Block>::default(), vec![start.next_instruction()]);
    while let Some(instruction) = pending.pop() {
        reached.push(instruction);
        if instruction == instruction.block().terminator() {
            let next =
                instruction.block().successors().into_iter().filter(|&block| seen.insert(block));
            pending.extend(next.map(Block::first_instruction));
        } else if !ends(instruction) {
            pending.push(instruction.next_instruction());
        }
    }
    reached
}
