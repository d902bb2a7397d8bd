//! Assumes that a launch has one dimension, if the kernel could not tell its rows apart anyway.
//!
//! `global_index()` and the index of an item are `(z * height + y) * width + x`. A kernel that uses `y`
//! for nothing else is nearly always launched along x alone, and can skip a dozen instructions.

use super::inputs::{first_block_offset, header_field};
use crate::intrinsic::Native;
use crate::ir::{Op, Value};
use crate::job::Job;
use crate::passes::{intrinsics::axis, panics::report::is_report};
use dcompute_abi::launch::LaunchHeader;
use std::mem::offset_of;

const HEIGHT: usize = offset_of!(LaunchHeader, extent_yz);

fn unextended(value: Value) -> Value {
    if value.is(Op::ZExt) { value.operand(0) } else { value }
}

/// Whether `y` only meets the launch's height: in a comparison, or as a term beside `z * height`.
fn is_only_flattened(job: &Job, y: Value) -> bool {
    let is_height = |value| header_field(job, unextended(value)) == Some(HEIGHT);
    y.users().into_iter().filter(|user| !is_report(user.block())).all(|user| match user.op() {
        Some(Op::ZExt) => is_only_flattened(job, user),
        Some(Op::ICmp) => user.operands().any(is_height),
        Some(Op::Add) if user.operands().any(|it| header_field(job, it).is_some()) => {
            is_only_flattened(job, user)
        }
        Some(Op::Add) => {
            user.operands().any(|term| term.is(Op::Mul) && term.operands().any(is_height))
        }
        _ => false,
    })
}

/// Returns whether it has made the assumption.
pub fn assume(job: &Job) -> bool {
    let (instructions, blocks) =
        (job.kernel().instructions(), job.module.calls_to(Native::BlockId));
    let is_flat = matches!(job.signature.block, Some([_, 1, 1]))
        && instructions.iter().any(|&it| header_field(job, it) == Some(HEIGHT))
        && blocks.iter().filter(|&&call| axis(call) == 1).all(|&y| is_only_flattened(job, y));
    for instruction in instructions.into_iter().filter(|it| is_flat && it.ty().bits() == 32) {
        let number = match header_field(job, instruction) {
            Some(offset) if [HEIGHT, HEIGHT + 4].contains(&offset) => 1,
            Some(offset) if [1, 2].map(first_block_offset).contains(&offset) => 0,
            _ if instruction.is_call_of(Native::BlockId) && axis(instruction) > 0 => 0,
            _ => continue,
        };
        instruction.replace_and_erase(instruction.ty().constant(number));
    }
    is_flat
}
