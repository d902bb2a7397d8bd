//! The instructions that every dialect writes alike.

use crate::error::Error;
use crate::ir::{self, AtomicOp, FloatTest, Test, Value};
use rspirv::spirv::Op;

pub fn unsupported(instruction: Value) -> Error {
    Error::Unsupported(match instruction.called_function() {
        Some(callee) => format!("a call of `{}`", callee.demangled_name()),
        None => format!("the instruction `{instruction}`"),
    })
}

/// The opcode that takes the same operands, if there is one.
pub fn counterpart(instruction: Value) -> Option<Op> {
    use ir::Op::*;
    let is_bool = instruction.ty().bits() == 1;
    Some(match instruction.op()? {
        And if is_bool => Op::LogicalAnd,
        Or if is_bool => Op::LogicalOr,
        Xor if is_bool => Op::LogicalNotEqual,
        Add => Op::IAdd,
        Sub => Op::ISub,
        Mul => Op::IMul,
        UDiv => Op::UDiv,
        SDiv => Op::SDiv,
        URem => Op::UMod,
        Shl => Op::ShiftLeftLogical,
        LShr => Op::ShiftRightLogical,
        AShr => Op::ShiftRightArithmetic,
        And => Op::BitwiseAnd,
        Or => Op::BitwiseOr,
        Xor => Op::BitwiseXor,
        FNeg => Op::FNegate,
        FAdd => Op::FAdd,
        FSub => Op::FSub,
        FMul => Op::FMul,
        FDiv => Op::FDiv,
        Trunc | ZExt => Op::UConvert,
        SExt => Op::SConvert,
        FpToUi => Op::ConvertFToU,
        FpToSi => Op::ConvertFToS,
        UiToFp => Op::ConvertUToF,
        SiToFp => Op::ConvertSToF,
        FpTrunc | FpExt => Op::FConvert,
        BitCast => Op::Bitcast,
        Select => Op::Select,
        ICmp => match instruction.test() {
            Test::Eq => Op::IEqual,
            Test::Ne => Op::INotEqual,
            Test::Ugt => Op::UGreaterThan,
            Test::Uge => Op::UGreaterThanEqual,
            Test::Ult => Op::ULessThan,
            Test::Ule => Op::ULessThanEqual,
            Test::Sgt => Op::SGreaterThan,
            Test::Sge => Op::SGreaterThanEqual,
            Test::Slt => Op::SLessThan,
            Test::Sle => Op::SLessThanEqual,
        },
        FCmp => match instruction.float_test() {
            FloatTest::Oeq => Op::FOrdEqual,
            FloatTest::Ogt => Op::FOrdGreaterThan,
            FloatTest::Oge => Op::FOrdGreaterThanEqual,
            FloatTest::Olt => Op::FOrdLessThan,
            FloatTest::Ole => Op::FOrdLessThanEqual,
            FloatTest::One => Op::FOrdNotEqual,
            FloatTest::Ueq => Op::FUnordEqual,
            FloatTest::Ugt => Op::FUnordGreaterThan,
            FloatTest::Uge => Op::FUnordGreaterThanEqual,
            FloatTest::Ult => Op::FUnordLessThan,
            FloatTest::Ule => Op::FUnordLessThanEqual,
            FloatTest::Une => Op::FUnordNotEqual,
            FloatTest::Ord | FloatTest::Uno | FloatTest::True | FloatTest::False => return None,
        },
        _ => return None,
    })
}

pub fn atomic_opcode(op: AtomicOp) -> Op {
    use AtomicOp::*;
    match op {
        LLVMAtomicRMWBinOpXchg => Op::AtomicExchange,
        LLVMAtomicRMWBinOpAdd => Op::AtomicIAdd,
        LLVMAtomicRMWBinOpSub => Op::AtomicISub,
        LLVMAtomicRMWBinOpAnd => Op::AtomicAnd,
        LLVMAtomicRMWBinOpOr => Op::AtomicOr,
        LLVMAtomicRMWBinOpXor => Op::AtomicXor,
        LLVMAtomicRMWBinOpMax => Op::AtomicSMax,
        LLVMAtomicRMWBinOpMin => Op::AtomicSMin,
        LLVMAtomicRMWBinOpUMax => Op::AtomicUMax,
        LLVMAtomicRMWBinOpUMin => Op::AtomicUMin,
        other => unreachable!("no call names {other:?}"),
    }
}
