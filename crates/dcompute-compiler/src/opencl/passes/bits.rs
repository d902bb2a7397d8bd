//! Builds from shifts and masks what only shaders have an instruction for: reversing a word's bits,
//! and moving a normal number between the formats of `f16` and `f32`.

use crate::ir::{Builder, Test, Value};
use crate::spirv::calls::{PACK_HALF, UNPACK_HALF};
use crate::{error::Result, job::Job};

/// How many more bits the fraction of an `f32` has.
const EXTRA_BITS: u64 = 13;
/// The difference of the exponents' biases, in its place in an `f16`.
const BIAS: u64 = (127 - 15) << 10;

type Expansion = fn(&Builder, Value) -> Value;

pub fn run(job: &mut Job) -> Result<()> {
    let expansions: [(_, Expansion); 3] =
        [("llvm.bitreverse.i32", reverse), (PACK_HALF, pack), (UNPACK_HALF, unpack)];
    for (name, expand) in expansions {
        for call in job.module.calls_of(name) {
            call.replace_and_erase(expand(&Builder::before(call), call.operand(0)));
        }
    }
    Ok(())
}

/// Swaps neighbouring bits, then pairs, and so on up to halves.
fn reverse(b: &Builder, word: Value) -> Value {
    [1, 2, 4, 8, 16].into_iter().fold(word, |word, width: u64| {
        let low_ones = 0xffff_ffff / ((1 << width) + 1);
        b.or(b.shl(b.and(word, low_ones), width), b.and(b.lshr(word, width), low_ones))
    })
}

/// The halves pass has rounded `x`, and uses the result only if that is positive and normal.
fn pack(b: &Builder, x: Value) -> Value {
    b.sub(b.lshr(b.bits_of(x), EXTRA_BITS), BIAS)
}

fn unpack(b: &Builder, magnitude: Value) -> Value {
    let bias = b.select(b.compare(Test::Ult, magnitude, 0x7c00), b.i32(BIAS), b.i32(2 * BIAS));
    b.reinterpret(b.shl(b.add(magnitude, bias), EXTRA_BITS), b.f32_type())
}
