//! Cooperative matrices. Their sizes are specialisation constants.
//!
//! LLVM's IR has no such type, so the intrinsics work on variables of the function: the current sums, the current
//! right factor, and a few left ones. Drivers keep those in registers.

use super::Emitter;
use crate::error::Result;
use crate::intrinsic::{Intrinsic, Matrices};
use crate::ir::Value;
use crate::passes::tiles::{format, literal};
use crate::spirv::calls::{MATRIX_IN_ARRAY, Place};
use crate::spirv::writer::{Writer, ids};
use dcompute_abi::launch::MATRIX_CONSTANTS;
use dcompute_abi::tiles::{Format, MatrixSize};
use dcompute_manifest::Need;
use rspirv::spirv::{
    CooperativeMatrixLayout as Layout, CooperativeMatrixOperands as Signs,
    CooperativeMatrixUse as Role,
};
use rspirv::spirv::{FPEncoding, Op, Scope, StorageClass, Word};

const LEFT: Role = Role::MatrixAKHR;
const RIGHT: Role = Role::MatrixBKHR;
const SUMS: Role = Role::MatrixAccumulatorKHR;

pub fn intrinsic_of(call: Value) -> Option<Matrices> {
    Matrices::named(call.called_name()?.trim_start_matches(MATRIX_IN_ARRAY))
}

fn size(out: &mut Writer, which: MatrixSize) -> Word {
    out.specialized(MATRIX_CONSTANTS + which as u32, 16)
}

fn element_type(out: &mut Writer, format: Format, role: Role) -> Word {
    let (op, operands, need) = match (format, role) {
        (Format::I8, SUMS) => (Op::TypeInt, vec![32u32.into(), 1u32.into()], Need::MatricesI8),
        (Format::I8, _) => (Op::TypeInt, vec![8u32.into(), 1u32.into()], Need::MatricesI8),
        (Format::F32, _) | (_, SUMS) => (Op::TypeFloat, vec![32u32.into()], Need::MatricesF16),
        (Format::F16, _) => (Op::TypeFloat, vec![16u32.into()], Need::MatricesF16),
        (Format::Bf16, _) => {
            (Op::TypeFloat, vec![16u32.into(), FPEncoding::BFloat16KHR.into()], Need::MatricesBf16)
        }
    };
    out.needs.insert(need);
    out.intern(op, None, operands)
}

fn matrix_type(out: &mut Writer, format: Format, role: Role) -> Word {
    let [rows, columns] = match role {
        LEFT => [MatrixSize::Rows, MatrixSize::depth_of(format)],
        RIGHT => [MatrixSize::depth_of(format), MatrixSize::Columns],
        SUMS => [MatrixSize::Rows, MatrixSize::Columns],
    };
    let operands = [
        element_type(out, format, role),
        out.u32(Scope::Subgroup as u32),
        size(out, rows),
        size(out, columns),
        out.u32(role as u32),
    ];
    out.intern(Op::TypeCooperativeMatrixKHR, None, ids(&operands))
}

/// The variable for a current matrix in `role`. Only left factors have another `which` than 0.
fn current(out: &mut Writer, format: Format, role: Role, which: u64) -> Word {
    let (ty, element) = (matrix_type(out, format, role), element_type(out, format, role));
    out.once(format!("current {ty} {which}"), |out| {
        // The sums are set one at a time, and NVIDIA's driver mishandles a value that is partly undefined.
        let zeros = (role == SUMS).then(|| {
            let zero = out.intern(Op::Constant, Some(element), vec![0u32.into()]);
            out.intern(Op::ConstantComposite, Some(ty), ids(&[zero]))
        });
        out.local(ty, zeros)
    })
}

impl Emitter<'_> {
    /// Gives the call's result, if it has one.
    pub(super) fn on_matrices(&mut self, intrinsic: Matrices, call: Value) -> Result<Option<Word>> {
        let uint = self.out.uint(32);
        let (role, which, value) = match intrinsic {
            Matrices::Size => {
                return Ok(Some(size(&mut self.out, MatrixSize::ALL[literal(call, 0) as usize])));
            }
            Matrices::Length => {
                let ty = matrix_type(&mut self.out, Format::F16, SUMS);
                return Ok(Some(self.out.compute(
                    Op::CooperativeMatrixLengthKHR,
                    uint,
                    ids(&[ty]),
                )));
            }
            Matrices::Sum => {
                let (pointer, ty) = self.sum(call)?;
                let sum = self.out.compute(Op::Load, ty, ids(&[pointer]));
                return Ok(Some(self.out.compute(Op::Bitcast, uint, ids(&[sum]))));
            }
            Matrices::SetSum => {
                let ((pointer, ty), bits) = (self.sum(call)?, self.value(call.operand(2))?);
                let sum = self.out.compute(Op::Bitcast, ty, ids(&[bits]));
                self.out.perform(Op::Store, ids(&[pointer, sum]));
                return Ok(None);
            }
            Matrices::LoadSums => (SUMS, 0, self.load_matrix(call, SUMS)?),
            Matrices::LoadLeft => (LEFT, literal(call, 3), self.load_matrix(call, LEFT)?),
            Matrices::LoadRight => (RIGHT, 0, self.load_matrix(call, RIGHT)?),
            Matrices::Multiply => {
                let (out, format) = (&mut self.out, format(call));
                let matrices =
                    [(LEFT, literal(call, 1)), (RIGHT, 0), (SUMS, 0)].map(|(role, which)| {
                        let (ty, variable) =
                            (matrix_type(out, format, role), current(out, format, role, which));
                        out.compute(Op::Load, ty, ids(&[variable]))
                    });
                let mut operands = ids(&matrices);
                operands.extend(
                    (format == Format::I8)
                        .then(|| (Signs::all() - Signs::SATURATING_ACCUMULATION_KHR).into()),
                );
                let ty = matrix_type(out, format, SUMS);
                (SUMS, 0, out.compute(Op::CooperativeMatrixMulAddKHR, ty, operands))
            }
        };
        let variable = current(&mut self.out, format(call), role, which);
        self.out.perform(Op::Store, ids(&[variable, value]));
        Ok(None)
    }

    /// A pointer to the current sum that `call` names, and that sum's type.
    fn sum(&mut self, call: Value) -> Result<(Word, Word)> {
        let (index, out) = (self.value(call.operand(1))?, &mut self.out);
        let (ty, variable) =
            (element_type(out, format(call), SUMS), current(out, format(call), SUMS, 0));
        let pointer = out.pointer(StorageClass::Function, ty);
        Ok((out.compute(Op::AccessChain, pointer, ids(&[variable, index])), ty))
    }

    fn load_matrix(&mut self, call: Value, role: Role) -> Result<Word> {
        let [.., array, index] = call.arguments()[..] else { unreachable!("it takes a place") };
        let (uint, place) = (self.out.uint(32), Place::Element { array, index });
        let ((pointer, options), pitch) = (self.locate(place, uint)?, self.value(call.operand(2))?);
        let layout =
            if call.operand(1).is_zero() { Layout::ColumnMajorKHR } else { Layout::RowMajorKHR };
        let (layout, ty) =
            (self.out.u32(layout as u32), matrix_type(&mut self.out, format(call), role));
        Ok(self.out.compute(
            Op::CooperativeMatrixLoadKHR,
            ty,
            [ids(&[pointer, layout, pitch]), options].concat(),
        ))
    }
}
