//! Turns a division by a number of the launch, as in `i / width`, into a product and a shift.
//!
//! A GPU takes about twenty instructions for a 32-bit quotient. The guard computes the divisor on the
//! host, and the module gets its [`Reciprocal`] in a parameter that follows the kernel's own.

use super::bounds::{Bounds, Scope, is_integer};
use crate::ir::{Builder, Op, Value};
use crate::{job::Job, passes::entry::add_value_parameter};
use dcompute_abi::launch::{MAX_PARAMETER_BYTES, PUSH_CONSTANT_BYTES};
use dcompute_manifest::ParameterLayout;
use dcompute_manifest::guard::{Id, Reciprocal};
use std::mem::offset_of;

/// About how many instructions one product in place of a division saves.
pub const SAVING: usize = 17;

pub fn is_division(value: Value) -> bool {
    matches!(value.op(), Some(Op::UDiv | Op::URem | Op::SDiv | Op::SRem))
}

struct Division {
    instruction: Value,
    /// The index of its divisor among all.
    slot: usize,
    /// Whether its dividend is below 2^31, so that a sum with a part of it fits 32 bits.
    is_small: bool,
}

pub struct Divisions {
    pub divisors: Vec<Id>,
    all: Vec<Division>,
    /// How many reciprocals the parameter block has room for.
    room: usize,
}

impl Divisions {
    pub fn new(job: &Job) -> Self {
        let used = ParameterLayout::of(&job.signature.parameters).size;
        // Vulkan takes a longer block more slowly.
        let limit =
            if used <= PUSH_CONSTANT_BYTES { PUSH_CONSTANT_BYTES } else { MAX_PARAMETER_BYTES };
        Self {
            divisors: Vec::new(),
            all: Vec::new(),
            room: (limit - used) / size_of::<Reciprocal>(),
        }
    }

    /// Makes the demands under which `instruction` may use a reciprocal, if they seem likely to hold.
    pub fn admit(&mut self, bounds: &mut Bounds, instruction: Value, scope: Scope) -> bool {
        if !is_division(instruction) || !is_integer(instruction) {
            return false;
        }
        let is_signed = matches!(instruction.op(), Some(Op::SDiv | Op::SRem));
        let [dividend, divisor] =
            [0, 1].map(|side| bounds.exact(instruction.operand(side), scope, is_signed));
        let (program, traits) = (&bounds.program, bounds.program.traits(divisor));
        let is_fixed = traits.is_uniform
            && traits.has_input
            && program.sample(divisor).is_some_and(|[low, high]| low == high)
            && program.seems_within(divisor, 1, Reciprocal::MAX_DIVISOR.into());
        let limits = [i32::MAX.into(), u32::MAX.into()];
        let limit = limits.into_iter().find(|&most| program.seems_within(dividend, 0, most));
        let slot =
            self.divisors.iter().position(|&it| it == divisor).unwrap_or(self.divisors.len());
        let Some(limit) = limit.filter(|_| is_fixed && slot < self.room) else { return false };
        bounds.program.demand(dividend, 0, limit);
        self.divisors.extend((slot == self.divisors.len()).then_some(divisor));
        self.all.push(Division { instruction, slot, is_small: limit == limits[0] });
        true
    }

    pub fn rewrite(self, job: &Job) {
        if self.divisors.is_empty() {
            return;
        }
        let bytes = self.divisors.len() * size_of::<Reciprocal>();
        let position = add_value_parameter(job, bytes, align_of::<Reciprocal>());
        let kernel = job.kernel();
        let reciprocals = kernel.parameters()[position];
        for Division { instruction, slot, is_small } in self.all {
            let start = Builder::at_start(kernel);
            let [factor, shift] = [offset_of!(Reciprocal, factor), offset_of!(Reciprocal, shift)]
                .map(|field| {
                    let offset = slot * size_of::<Reciprocal>() + field;
                    start.load(start.int(32), start.offset(reciprocals, offset as u64))
                });
            let b = Builder::before(instruction);
            let [dividend, divisor] = [0, 1].map(|side| b.resize(instruction.operand(side), 32));
            let high = b.field(b.mul(b.resize(dividend, 64), b.resize(factor, 64)), 32, 32);
            let [high, whole, shift] =
                [high, dividend, shift].map(|it| b.resize(it, if is_small { 32 } else { 64 }));
            let quotient = b.resize(b.lshr(b.add(high, whole), shift), 32);
            let result = match instruction.op() {
                Some(Op::UDiv | Op::SDiv) => quotient,
                _ => b.sub(dividend, b.mul(quotient, divisor)),
            };
            // The narrowed instructions around it extend by sign, and LLVM cancels only like extensions.
            let resize = if is_small { Builder::resize_signed } else { Builder::resize };
            instruction.replace_and_erase(resize(&b, result, instruction.ty().bits()));
        }
    }
}
