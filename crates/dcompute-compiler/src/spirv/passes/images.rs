//! Settles which of the kernel's parameters each texture or surface operation works on.
//!
//! An image is bound to a descriptor, which no value can hold. Its handle is its parameter's index,
//! so where the code has lost track of that, the operation branches over the parameters of its type.

use crate::intrinsic::Native;
use crate::ir::{Builder, Value};
use crate::passes::{entry::positions, intrinsics::image_type};
use crate::spirv::calls::{READ_TEXEL, SAMPLE, WRITE_TEXEL};
use crate::{error::Result, ir::Test, job::Job};
use dcompute_abi::record::ParameterKind;

/// Takes the call, and the index of a parameter.
type Lowering = fn(&Builder, Value, Value) -> Value;

pub fn run(job: &mut Job) -> Result<()> {
    let operations: [(_, _, Lowering); 3] = [
        (Native::Sample, ParameterKind::Texture, sample),
        (Native::ReadTexel, ParameterKind::Surface, read),
        (Native::WriteTexel, ParameterKind::Surface, write),
    ];
    for (intrinsic, kind, lower) in operations {
        for call in job.module.calls_to(intrinsic) {
            let (b, candidates) = (Builder::before(call), candidates(job, call, kind));
            // With no image of its type, the call cannot be reached.
            let Some((_, others)) = candidates.split_last() else {
                call.erase();
                continue;
            };
            let tests = others.iter().map(|&index| b.compare(Test::Eq, call.operand(1), index));
            let arm = |b: &Builder, arm: usize| Some(lower(b, call, b.i32(candidates[arm])));
            let result = call.choose_before(&Vec::from_iter(tests), arm);
            call.replace_and_erase(result.unwrap_or(call));
        }
    }
    Ok(())
}

fn candidates(job: &Job, call: Value, kind: ParameterKind) -> Vec<u64> {
    let (handles, mut candidates) = (job.kernel().parameters(), Vec::new());
    for (index, (position, parameter)) in (0..).zip(positions(&job.signature.parameters)) {
        if parameter.kind == kind && parameter.image == Some(image_type(call)) {
            if handles[position] == call.operand(1) {
                return vec![index];
            }
            candidates.push(index);
        }
    }
    candidates
}

/// Drivers merge the calls for one texel's words.
fn fetch(b: &Builder, name: &str, call: Value, image: Value, words: u64) -> Value {
    let position = &call.arguments()[2..5];
    let word = |index| b.call_named(name, b.int(32), &[&[image, b.i32(index)], position].concat());
    b.join_words((0..words).map(word), 128)
}

fn sample(b: &Builder, call: Value, image: Value) -> Value {
    fetch(b, SAMPLE, call, image, image_type(call).channels.into())
}

fn read(b: &Builder, call: Value, image: Value) -> Value {
    fetch(b, READ_TEXEL, call, image, image_type(call).texel_bytes().div_ceil(4) as u64)
}

fn write(b: &Builder, call: Value, image: Value) -> Value {
    let words = [0, 32, 64, 96].map(|start| b.field(call.operand(5), start, 32));
    b.call_named(WRITE_TEXEL, b.void(), &[&[image], &call.arguments()[2..5], &words].concat())
}
