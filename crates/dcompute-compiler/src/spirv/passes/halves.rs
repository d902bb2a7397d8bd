//! Lowers the conversions of `f16` and `bf16` exactly. SPIR-V's own for `f16` may round either way, and
//! flush subnormal numbers.

use crate::ir::{Builder, Op, Test, Value};
use crate::passes::half::{Half, ignores_payloads};
use crate::spirv::calls::{PACK_HALF, UNPACK_HALF};
use crate::{error::Result, job::Job};

/// The bits of `f32` values.
const ONE_HALF: u64 = 0x3f00_0000;
const LEAST_NORMAL_F16: u64 = 0x3880_0000;
const ROUNDS_TO_INFINITY: u64 = 0x477f_f000;

pub fn run(job: &mut Job) -> Result<()> {
    for (intrinsic, half) in Half::NARROWINGS {
        for call in job.module.calls_to(intrinsic) {
            let (b, x) = (Builder::before(call), call.operand(0));
            let narrowed = match half {
                Half::F16 => narrow(&b, x),
                Half::Bf16 => {
                    let bits = b.bits_of(x);
                    b.lshr(b.add(b.add(bits, 0x7fff), b.and(b.lshr(bits, 16), 1)), 16)
                }
            };
            call.replace_and_erase(half.keep_narrowed_nan(&b, x, b.resize(narrowed, 16)));
        }
    }
    for (intrinsic, half) in Half::WIDENINGS {
        for call in job.module.calls_to(intrinsic) {
            let b = Builder::before(call);
            let bits = b.resize(call.operand(0), 32);
            let widened = match half {
                Half::F16 => widen(&b, bits),
                Half::Bf16 => b.reinterpret(b.shl(bits, 16), call.ty()),
            };
            let is_done = half == Half::Bf16 && call.users().into_iter().all(ignores_payloads);
            call.replace_and_erase(if is_done {
                widened
            } else {
                half.keep_widened_nan(&b, bits, widened)
            });
        }
    }
    Ok(())
}

fn narrow(b: &Builder, x: Value) -> Value {
    let (bits, float) = (b.bits_of(x), |bits| b.reinterpret(bits, x.ty()));
    let magnitude = b.and(bits, 0x7fff_ffff);
    let rounded = b.and(b.add(b.add(magnitude, 0xfff), b.and(b.lshr(magnitude, 13), 1)), !0x1fff);
    let normal = b.call_pure(PACK_HALF, b.int(32), &[float(rounded)]);
    // The last place of 0.5 is that of a subnormal `f16`, so this addition rounds to one.
    let sum = b.binary(Op::FAdd, float(magnitude), x.ty().float(0.5));
    let is_below = |limit| b.compare(Test::Ult, magnitude, limit);
    let finite = b.select(is_below(LEAST_NORMAL_F16), b.sub(b.bits_of(sum), ONE_HALF), normal);
    let result = b.select(is_below(ROUNDS_TO_INFINITY), finite, b.i32(0x7c00));
    b.or(result, b.and(b.lshr(bits, 16), 0x8000))
}

fn widen(b: &Builder, bits: Value) -> Value {
    let (ty, magnitude) = (b.f32_type(), b.and(bits, 0x7fff));
    let normal = b.call_pure(UNPACK_HALF, ty, &[magnitude]);
    let subnormal = b.binary(Op::FMul, b.cast(Op::UiToFp, magnitude, ty), ty.float(2f64.powi(-24)));
    let result = b.select(b.compare(Test::Ult, magnitude, 0x400), subnormal, normal);
    b.reinterpret(b.or(b.bits_of(result), b.shl(b.and(bits, 0x8000), 16)), ty)
}
