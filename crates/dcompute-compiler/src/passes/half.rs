//! Has the hardware do the `half` crate's conversions between `f16` and `f32`.
//!
//! The hardware keeps no NaN's payload, so a NaN is converted as the crate does it.

use crate::intrinsic::Native;
use crate::ir::{Builder, Test, Value};
use crate::{error::Result, job::Job};

pub fn run(job: &mut Job) -> Result<()> {
    for function in job.module.functions() {
        let (convert, widths): (fn(&Builder, Value) -> Value, _) = match &*function.demangled_name()
        {
            "half::binary16::arch::f32_to_f16_fallback" => (narrow, [32, 16]),
            "half::binary16::arch::f16_to_f32_fallback" => (widen, [16, 32]),
            _ => continue,
        };
        for call in function.calls() {
            if matches!(call.arguments()[..], [x] if [x.ty().bits(), call.ty().bits()] == widths) {
                call.replace_and_erase(convert(&Builder::before(call), call.operand(0)));
            }
        }
    }
    Ok(())
}

fn narrow(b: &Builder, x: Value) -> Value {
    let bits = b.bits_of(x);
    let is_nan = b.compare(Test::Ugt, b.and(bits, 0x7fff_ffff), 0x7f80_0000);
    let nan = b.or(b.or(b.and(b.lshr(bits, 16), 0x8000), b.and(b.lshr(bits, 13), 0x3ff)), 0x7e00);
    b.resize(b.select(is_nan, nan, b.call_intrinsic(Native::NarrowToHalf, &[x])), 16)
}

fn widen(b: &Builder, half: Value) -> Value {
    let bits = b.resize(half, 32);
    let is_nan = b.compare(Test::Ugt, b.and(bits, 0x7fff), 0x7c00);
    let nan =
        b.or(b.or(b.shl(b.and(bits, 0x8000), 16), b.shl(b.and(bits, 0x3ff), 13)), 0x7fc0_0000);
    let number = b.bits_of(b.call_intrinsic(Native::WidenHalf, &[bits]));
    b.reinterpret(b.select(is_nan, nan, number), b.f32_type())
}
