//! Replaces the `half` crate's conversions from and to `f32` by intrinsics, which each target lowers.
//!
//! The functions that do the work are private, and may get other names in any release. So they are
//! known by their results: LLVM evaluates each function of that crate that has the right types on a few
//! arguments, which cover rounding, ties, subnormal numbers, overflow and NaNs.

use crate::intrinsic::Native;
use crate::ir::{Builder, GENERIC, Kind, Linkage, Op, Test, Type, Value};
use crate::{error::Result, job::Job};

/// The bits of an `f32`, and of the `f16` and the `bf16` that it becomes.
const NARROWINGS: [[u64; 3]; 10] = [
    [0x3f80_1000, 0x3c00, 0x3f80],
    [0x3f80_3000, 0x3c02, 0x3f80],
    [0x3f80_8000, 0x3c04, 0x3f80],
    [0xbf81_8000, 0xbc0c, 0xbf82],
    [0x3eaa_aaab, 0x3555, 0x3eab],
    [0x33c0_0000, 0x0002, 0x33c0],
    [0x8001_c000, 0x8000, 0x8002],
    [0x477f_f000, 0x7c00, 0x4780],
    [0xff7f_ffff, 0xfc00, 0xff80],
    [0xff92_3456, 0xfe91, 0xffd2],
];

/// Sixteen bits, and the bits of the `f32` that they become as an `f16` and as a `bf16`.
const WIDENINGS: [[u64; 3]; 6] = [
    [0x3555, 0x3eaa_a000, 0x3555_0000],
    [0x8000, 0x8000_0000, 0x8000_0000],
    [0x8003, 0xb440_0000, 0x8003_0000],
    [0xfc00, 0xff80_0000, 0xfc00_0000],
    [0x7f80, 0x7ff0_0000, 0x7f80_0000],
    [0xff91, 0xfff2_2000, 0xffd1_0000],
];

/// The arguments to try on `function`, and the intrinsics for which the other columns hold the results.
fn trials(function: Value) -> Option<(&'static [[u64; 3]], [Native; 2])> {
    let [input] = function.parameters()[..] else { return None };
    let trials = match (input.ty().kind(), function.value_type().return_type().kind()) {
        (Kind::Float(32), Kind::Int(16)) => {
            (&NARROWINGS[..], [Native::NarrowToF16, Native::NarrowToBf16])
        }
        (Kind::Int(16), Kind::Float(32)) => (&WIDENINGS[..], [Native::WidenF16, Native::WidenBf16]),
        _ => return None,
    };
    function.demangled_name().trim_start_matches('<').starts_with("half::").then_some(trials)
}

pub fn run(job: &mut Job) -> Result<()> {
    let candidates =
        Vec::from_iter(job.module.definitions().into_iter().filter(|&it| trials(it).is_some()));
    if candidates.is_empty() {
        return Ok(());
    }
    for (function, results) in candidates.iter().zip(evaluate(job, &candidates)) {
        let (table, intrinsics) = trials(*function).expect("it is a candidate");
        let matches = |&(column, _): &(usize, Native)| {
            table.iter().map(|row| row[column]).eq(results.iter().copied())
        };
        let Some((_, intrinsic)) = (1..).zip(intrinsics).find(matches) else { continue };
        for call in function.calls() {
            call.replace_and_erase(
                Builder::before(call).call_intrinsic(intrinsic, &[call.operand(0)]),
            );
        }
    }
    Ok(())
}

/// The bits that each of `functions` gives in its trials. A result that LLVM cannot compute is left out.
fn evaluate(job: &Job, functions: &[Value]) -> Vec<Vec<u64>> {
    let copy = job.module.duplicate();
    copy.definitions().into_iter().for_each(|it| it.set_linkage(Linkage::LLVMInternalLinkage));
    let (types, name) = (copy.constants(), |index| format!("trials.{index}"));
    for (index, function) in functions.iter().enumerate() {
        let function = copy.function(&function.name()).expect("it is a copy");
        let caller =
            copy.add_function(&name(index), types.void().function(&[types.pointer(GENERIC)]));
        let (b, ty) = (Builder::at_end(caller.append_block()), function.parameters()[0].ty());
        for (number, row) in (0..).zip(trials(function).expect("it is a candidate").0) {
            let result = b.call(function, &[b.reinterpret(b.int(ty.bits()).constant(row[0]), ty)]);
            b.store(b.resize(b.bits_of(result), 64), b.offset(caller.parameters()[0], 16 * number));
        }
        b.ret(None);
    }
    copy.strip_debug_info();
    copy.run("globaldce", None);
    for function in copy.definitions().into_iter().filter(|it| it.is_local()) {
        function.add_attributes(crate::ir::Slot::Function, &["alwaysinline"]);
    }
    copy.run("function(sroa),always-inline,function(sroa,sccp,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg)", None);
    let results = |index| {
        let stores =
            copy.function(&name(index)).expect("it is external").instructions().into_iter();
        stores
            .filter(|it| it.is(Op::Store))
            .filter_map(|store| store.operand(0).as_integer())
            .collect()
    };
    (0..functions.len()).map(results).collect()
}

/// One of the two types of 16 bits.
#[derive(Clone, Copy, PartialEq)]
pub enum Half {
    F16,
    Bf16,
}

impl Half {
    pub const NARROWINGS: [(Native, Self); 2] =
        [(Native::NarrowToF16, Self::F16), (Native::NarrowToBf16, Self::Bf16)];
    pub const WIDENINGS: [(Native, Self); 2] =
        [(Native::WidenF16, Self::F16), (Native::WidenBf16, Self::Bf16)];

    pub fn ty(self, b: &Builder) -> Type {
        match self {
            Self::F16 => b.f16_type(),
            Self::Bf16 => b.bf16_type(),
        }
    }

    /// `narrowed`, unless `x` is a NaN. Hardware keeps no payload, so that is converted as the crate does it.
    pub fn keep_narrowed_nan(self, b: &Builder, x: Value, narrowed: Value) -> Value {
        let bits = b.bits_of(x);
        let is_nan = b.compare(Test::Ugt, b.and(bits, 0x7fff_ffff), 0x7f80_0000);
        let nan = match self {
            Self::F16 => {
                b.or(b.or(b.and(b.lshr(bits, 16), 0x8000), b.and(b.lshr(bits, 13), 0x3ff)), 0x7e00)
            }
            Self::Bf16 => b.or(b.lshr(bits, 16), 0x40),
        };
        b.select(is_nan, b.resize(nan, 16), narrowed)
    }

    /// The same for the `f32` that the 16 bits `half` have been `widened` to.
    pub fn keep_widened_nan(self, b: &Builder, half: Value, widened: Value) -> Value {
        let bits = b.resize(half, 32);
        let (infinity, nan) = match self {
            Self::F16 => {
                (0x7c00, b.or(b.shl(b.and(bits, 0x8000), 16), b.shl(b.and(bits, 0x3ff), 13)))
            }
            Self::Bf16 => (0x7f80, b.shl(bits, 16)),
        };
        let is_nan = b.compare(Test::Ugt, b.and(bits, 0x7fff), infinity);
        b.reinterpret(b.select(is_nan, b.or(nan, 0x7fc0_0000), b.bits_of(widened)), widened.ty())
    }
}

/// Whether `instruction` is arithmetic on floats, in whose inputs and result Rust leaves the payload of a NaN open.
pub fn ignores_payloads(instruction: Value) -> bool {
    use Op::*;
    matches!(instruction.op(), Some(FAdd | FSub | FMul | FDiv | FCmp | SiToFp | UiToFp))
        || instruction.is_call_of(Native::Fused)
        || instruction
            .llvm_intrinsic()
            .is_some_and(|name| ["fma", "fmuladd", "sqrt"].contains(&&*name))
}
