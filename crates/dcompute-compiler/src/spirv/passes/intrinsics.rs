//! Expands LLVM's intrinsics into plain instructions, at any width.
//!
//! Only `ctpop`, `ctlz`, `cttz` and `bitreverse` on 32 bits stay, for each target to finish.

use crate::ir::{Builder, FloatTest, Op, Test, Type, Value};
use crate::spirv::calls::{FMA, MAX, MIN};
use crate::{error::Result, job::Job};

pub fn run(job: &mut Job) -> Result<()> {
    for call in job.kernel().instructions() {
        let builder = Builder::before(call);
        // The driver's own negation costs nothing, but may change a NaN or flush a subnormal number.
        let is_fused = |user: Value| user.is(Op::Call) && user.callee().name().starts_with(FMA);
        if call.is(Op::FNeg) && !call.users().into_iter().all(is_fused) {
            let flipped =
                builder.xor(builder.bits_of(call.operand(0)), sign_bit(&builder, call.ty()));
            call.replace_and_erase(builder.reinterpret(flipped, call.ty()));
        } else if let Some(name) = call.llvm_intrinsic() {
            let (inputs, ty) = (call.arguments(), call.ty());
            // Promoting a `nonnull` load makes a new `assume`, even after hints were dropped.
            if name.starts_with("lifetime.") || name == "assume" {
                call.erase();
            } else if let Some(result) = arithmetic(&builder, &name, &inputs, ty)
                .or_else(|| bitwise(&builder, &name, &inputs))
                .or_else(|| float(&builder, &name, &inputs, ty))
            {
                call.replace_and_erase(result);
            }
        }
    }
    Ok(())
}

/// One step of `llvm.vector.reduce.<name>`.
pub fn reduce_two(b: &Builder, name: &str, x: Value, y: Value) -> Option<Value> {
    let op = match name {
        "add" => Op::Add,
        "mul" => Op::Mul,
        "and" => Op::And,
        "or" => Op::Or,
        "xor" => Op::Xor,
        "fadd" => Op::FAdd,
        "fmul" => Op::FMul,
        "fmin" | "fmax" => return float(b, &format!("{}num", &name[1..]), &[x, y], x.ty()),
        "fminimum" | "fmaximum" => return float(b, &name[1..], &[x, y], x.ty()),
        _ => return arithmetic(b, name, &[x, y], x.ty()),
    };
    Some(b.binary(op, x, y))
}

fn sign_bit(b: &Builder, ty: Type) -> Value {
    b.shl(b.int(ty.bits()).constant(1), u64::from(ty.bits() - 1))
}

fn is_negative(b: &Builder, x: Value) -> Value {
    b.compare(Test::Slt, x, 0)
}

/// The wrapped result of `uadd`, `smul` or the like, and whether it overflowed.
fn overflowing(b: &Builder, operation: &str, x: Value, y: Value) -> Option<[Value; 2]> {
    let bits = x.ty().bits();
    let wrapped = match operation {
        "uadd" | "sadd" => b.add(x, y),
        "usub" | "ssub" => b.sub(x, y),
        "umul" | "smul" => b.mul(x, y),
        _ => return None,
    };
    let overflowed = match operation {
        "uadd" => b.compare(Test::Ult, wrapped, x),
        "usub" => b.compare(Test::Ult, x, y),
        "sadd" => is_negative(b, b.and(b.xor(wrapped, x), b.xor(wrapped, y))),
        "ssub" => is_negative(b, b.and(b.xor(wrapped, x), b.xor(x, y))),
        _ => {
            let resize = if operation == "smul" { Builder::resize_signed } else { Builder::resize };
            let widen = |value| resize(b, value, 2 * bits);
            b.compare(Test::Ne, b.mul(widen(x), widen(y)), widen(wrapped))
        }
    };
    Some([wrapped, overflowed])
}

fn arithmetic(b: &Builder, name: &str, inputs: &[Value], ty: Type) -> Option<Value> {
    let [x, y] = *inputs else { return None };
    let pick = |test| b.select(b.compare(test, x, y), x, y);

    Some(match name.split_once('.').unwrap_or((name, "")) {
        ("smax", _) => pick(Test::Sgt),
        ("smin", _) => pick(Test::Slt),
        ("umax", _) => pick(Test::Ugt),
        ("umin", _) => pick(Test::Ult),

        ("scmp" | "ucmp", _) => {
            let test = if name == "scmp" { Test::Sgt } else { Test::Ugt };
            let exceeds = |x, y| b.resize(b.compare(test, x, y), ty.bits());
            b.sub(exceeds(x, y), exceeds(y, x))
        }
        ("abs", _) => b.select(is_negative(b, x), b.sub(ty.zero(), x), x),
        ("ptrmask", _) => b.offset(x, b.sub(b.and(b.bits_of(x), y), b.bits_of(x))),
        (operation, "with.overflow") => b.aggregate(ty, &overflowing(b, operation, x, y)?),
        (operation, "sat") => {
            let [wrapped, overflowed] = overflowing(b, operation, x, y)?;
            let limit = match operation {
                "uadd" => ty.all_ones(),
                "usub" => ty.zero(),
                _ => b.select(is_negative(b, x), sign_bit(b, ty), b.not(sign_bit(b, ty))),
            };
            b.select(overflowed, limit, wrapped)
        }
        _ => return None,
    })
}

fn bitwise(b: &Builder, name: &str, inputs: &[Value]) -> Option<Value> {
    let x = *inputs.first()?;
    let (ty, bits) = (x.ty(), x.ty().bits());
    let padded = bits.next_multiple_of(32);
    let padding = u64::from(padded - bits);
    // The intrinsic on each 32-bit word of `value`, from the low end.
    let per_word = |value: Value| {
        let flag = Vec::from_iter((inputs.len() == 2).then(|| b.int(1).zero()));
        let apply = |word| {
            b.call_named(&format!("llvm.{name}.i32"), b.int(32), &[&[word], &*flag].concat())
        };
        (0..padded).step_by(32).map(|start| apply(b.field(value, start, 32))).collect::<Vec<_>>()
    };
    // Adds the count in `far` only if `near` is all zeros.
    let count_on = |far, near| b.select(b.compare(Test::Eq, near, 32), b.add(far, 32), near);
    let join_reversed = |parts: Vec<Value>, width: u64, bits| {
        parts
            .into_iter()
            .fold(b.int(bits).zero(), |high, part| b.or(b.shl(high, width), b.resize(part, bits)))
    };
    Some(match name {
        "ctpop" | "ctlz" | "cttz" | "bitreverse" if bits == 32 => return None,
        "ctpop" => b.resize(per_word(x).into_iter().reduce(|sum, count| b.add(sum, count))?, bits),
        "ctlz" => b.resize(b.sub(per_word(x).into_iter().reduce(count_on)?, padding), bits),
        "cttz" => {
            let stop = b.not(b.resize(ty.all_ones(), padded));
            b.resize(
                per_word(b.or(b.resize(x, padded), stop)).into_iter().rev().reduce(count_on)?,
                bits,
            )
        }
        "bitreverse" if padded == 32 => b.field(per_word(x)[0], padded - bits, bits),
        "bitreverse" => b.field(join_reversed(per_word(x), 32, padded), padded - bits, bits),
        "bswap" => {
            join_reversed((0..bits).step_by(8).map(|start| b.field(x, start, 8)).collect(), 8, bits)
        }
        "fshl" | "fshr" => {
            let width = u64::from(bits);
            let amount = match bits.is_power_of_two() {
                true => b.and(inputs[2], width - 1),
                false => b.binary(Op::URem, inputs[2], width),
            };
            // Shifting by one first keeps the other amount below the width.
            let rest = b.sub(ty.constant(width - 1), amount);
            match name {
                "fshl" => b.or(b.shl(x, amount), b.lshr(b.lshr(inputs[1], 1), rest)),
                _ => b.or(b.shl(b.shl(x, 1), rest), b.lshr(inputs[1], amount)),
            }
        }
        _ => return None,
    })
}

fn float(b: &Builder, name: &str, inputs: &[Value], ty: Type) -> Option<Value> {
    let x = *inputs.first()?;
    let is_nan = |value| b.compare_floats(FloatTest::Uno, value, value);
    let magnitude = || b.and(b.bits_of(x), b.not(sign_bit(b, ty)));
    Some(match name {
        "canonicalize" => x,
        "fabs" => b.reinterpret(magnitude(), ty),
        "copysign" => {
            b.reinterpret(b.or(magnitude(), b.and(b.bits_of(inputs[1]), sign_bit(b, ty))), ty)
        }
        "fmuladd" => b.binary(Op::FAdd, b.binary(Op::FMul, x, inputs[1]), inputs[2]),
        "minnum" | "minimumnum" if ty.bits() == 32 => b.call_pure(MIN, ty, inputs),
        "maxnum" | "maximumnum" if ty.bits() == 32 => b.call_pure(MAX, ty, inputs),
        "minnum" | "maxnum" | "minimumnum" | "maximumnum" | "minimum" | "maximum" => {
            let y = inputs[1];
            let (test, tie) = if name.starts_with("min") {
                (FloatTest::Olt, Op::Or)
            } else {
                (FloatTest::Ogt, Op::And)
            };
            let nan_wins = name.ends_with("mum");
            let takes_x = b.or(b.compare_floats(test, x, y), is_nan(if nan_wins { x } else { y }));
            // Zeros of both signs compare equal, and their sign bits decide.
            let tied = b.reinterpret(b.binary(tie, b.bits_of(x), b.bits_of(y)), ty);
            b.select(b.compare_floats(FloatTest::Oeq, x, y), tied, b.select(takes_x, x, y))
        }
        "fptosi.sat" | "fptoui.sat" => {
            let (op, least, magnitude_bits) = match name {
                "fptosi.sat" => (Op::FpToSi, sign_bit(b, ty), ty.bits() - 1),
                _ => (Op::FpToUi, ty.zero(), ty.bits()),
            };
            let end = 2f64.powi(magnitude_bits as i32);
            let start = if op == Op::FpToSi { -end } else { 0.0 };
            let beyond = |test, limit| b.compare_floats(test, x, x.ty().float(limit));
            let inside = b.select(is_nan(x), ty.zero(), b.cast(op, x, ty));
            let clamped = b.select(beyond(FloatTest::Ole, start), least, inside);
            b.select(beyond(FloatTest::Oge, end), b.not(least), clamped)
        }
        "is.fpclass" => float_class(b, x, inputs[1].as_integer()?),
        _ => return None,
    })
}

/// Each class that `llvm.is.fpclass` knows is a range of bit patterns.
fn float_class(b: &Builder, x: Value, wanted: u64) -> Value {
    let (bits, sign) = (b.bits_of(x), 1u64 << (x.ty().bits() - 1));
    let normal = 1u64
        << if x.ty().bits() == 32 { f32::MANTISSA_DIGITS - 1 } else { f64::MANTISSA_DIGITS - 1 };
    let (infinite, magnitude) = (sign - normal, b.and(bits, sign - 1));
    let quiet = infinite + normal / 2;
    let positive = [(0, 1), (1, normal), (normal, infinite), (infinite, infinite + 1)];
    let nans = [(magnitude, infinite + 1, quiet), (magnitude, quiet, sign)];
    let classes = (nans.into_iter())
        .chain(positive.iter().rev().map(|&(start, end)| (bits, sign + start, sign + end)))
        .chain(positive.map(|(start, end)| (bits, start, end)));
    let chosen = (0..).zip(classes).filter(|(index, _)| wanted >> index & 1 == 1);
    chosen.fold(b.int(1).zero(), |any, (_, (value, start, end))| {
        b.or(any, b.compare(Test::Ult, b.sub(value, start), end - start))
    })
}
