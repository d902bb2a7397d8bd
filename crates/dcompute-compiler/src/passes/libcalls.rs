//! Replaces operations that no GPU does exactly by calls into `compiler_builtins`.
//!
//! LLVM's NVPTX back end gets `frem` wrong, and aborts on 128-bit conversions and on most of libm.

use crate::error::Result;
use crate::ir::{Builder, Kind, Linkage, Op, Slot, Type, Value};
use crate::{job::Job, job::KERNEL, library::link_missing};

/// What `core` calls by name, and expects the platform to have.
pub const MEMORY_FUNCTIONS: [&str; 6] = ["memcmp", "bcmp", "memcpy", "memmove", "memset", "strlen"];

const LIBM: [&str; 16] = [
    "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "exp", "exp2",
    "log", "log2", "log10", "pow",
];

/// libm's name for the function `base` on `ty`.
pub fn libm_name(base: &str, ty: Type) -> Option<String> {
    match ty.kind() {
        Kind::Float(32) => Some(format!("{base}f")),
        Kind::Float(64) => Some(base.into()),
        _ => None,
    }
}

fn builtin(instruction: Value) -> Option<String> {
    let is_wide = |ty: Type| matches!(ty.kind(), Kind::Int(65..=128));
    let mode = |ty: Type| match ty.kind() {
        Kind::Float(32) => Some("sf"),
        Kind::Float(64) => Some("df"),
        _ => None,
    };
    let (result, intrinsic) = (instruction.ty(), instruction.llvm_intrinsic());
    let input = || instruction.operand(0).ty();
    // The builtins that convert to integers saturate, so they serve both forms.
    Some(match (instruction.op()?, intrinsic.as_deref()) {
        (Op::FRem, _) => libm_name("fmod", result)?,
        (Op::UDiv, _) if is_wide(result) => "__udivti3".into(),
        (Op::URem, _) if is_wide(result) => "__umodti3".into(),
        (Op::SDiv, _) if is_wide(result) => "__divti3".into(),
        (Op::SRem, _) if is_wide(result) => "__modti3".into(),
        (Op::UiToFp, _) if is_wide(input()) => format!("__floatunti{}", mode(result)?),
        (Op::SiToFp, _) if is_wide(input()) => format!("__floatti{}", mode(result)?),
        (Op::FpToUi, _) | (_, Some("fptoui.sat")) if is_wide(result) => {
            format!("__fixuns{}ti", mode(input())?)
        }
        (Op::FpToSi, _) | (_, Some("fptosi.sat")) if is_wide(result) => {
            format!("__fix{}ti", mode(input())?)
        }
        (_, Some("powi")) => format!("__powi{}2", mode(result)?),
        (_, Some(name)) if LIBM.contains(&name) => libm_name(name, result)?,
        _ => return None,
    })
}

/// Replaces each instruction for which `builtin` names a function, and links those functions.
pub fn replace(job: &mut Job, builtin: fn(Value) -> Option<String>) -> Result<()> {
    for instruction in job.module.instructions() {
        let Some(name) = builtin(instruction) else { continue };
        let builder = Builder::before(instruction);
        let is_signed = matches!(instruction.op(), Some(Op::SDiv | Op::SRem | Op::SiToFp));
        let widen = |value: Value| match value.ty().kind() {
            Kind::Int(65..) if is_signed => builder.resize_signed(value, 128),
            Kind::Int(65..) => builder.resize(value, 128),
            _ => value,
        };
        let inputs = match instruction.is(Op::Call) {
            true => instruction.arguments(),
            false => instruction.operands().map(widen).collect(),
        };
        let result = match instruction.ty().kind() {
            Kind::Int(bits) => {
                builder.resize(builder.call_named(&name, builder.int(128), &inputs), bits)
            }
            _ => builder.call_named(&name, instruction.ty(), &inputs),
        };
        instruction.replace_and_erase(result);
    }
    link_missing(&job.module, &[job.settings.builtins])?;
    // The user's aborts are panics by now. Those of the builtins guard against what cannot happen.
    job.module.calls_of("llvm.trap").into_iter().for_each(Value::erase);
    for global in job.module.globals() {
        if !global.is_declaration() && !global.is_local() && global.name() != KERNEL {
            global.set_linkage(Linkage::LLVMInternalLinkage);
        }
    }
    super::prepare::run(job)
}

/// Inlines all that [`replace`] linked, once the kernel is otherwise alone in its module.
pub fn inline_all(job: &Job) -> Result<()> {
    let builtins = job.module.definitions().into_iter().filter(|function| function.is_local());
    let count = builtins.map(|f| f.add_attributes(Slot::Function, &["alwaysinline"])).count();
    job.module.strip_debug_info();
    if count == 0 { Ok(()) } else { job.llvm("always-inline,globaldce,function(sroa,early-cse)") }
}

pub fn link(job: &mut Job) -> Result<()> {
    replace(job, builtin)
}

/// For what the optimiser itself has introduced.
pub fn link_and_inline(job: &mut Job) -> Result<()> {
    link(job)?;
    inline_all(job)
}
