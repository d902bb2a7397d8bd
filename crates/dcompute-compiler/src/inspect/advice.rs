//! Finds the usual reasons why a kernel is slower than it need be.

use crate::ir::{Kind, Op, Value};
use crate::passes::alignment::{self, Address};
use crate::{job::Job, lines};
use dcompute_abi::record::FloatMode;
use dcompute_manifest::panic_table::Location;
use rustc_hash::FxHashMap;
use std::{collections::BTreeSet, fmt};

/// One reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Advice {
    /// It computes in `f64`, though no parameter holds one.
    Doubles,
    /// Neighbouring parts of a buffer's element move one at a time.
    NarrowAccesses,
    /// An array of the thread's own lies in memory.
    LocalMemory,
    /// A product and a sum could be one instruction.
    Unfused,
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Doubles => {
                "`f64` in a kernel of `f32`; most GPUs run it 32 to 64 times as slowly"
            }
            Self::NarrowAccesses => {
                "an element moves in narrow parts; pad it to a multiple of 8 or 16 bytes"
            }
            Self::LocalMemory => {
                "an array lies in local memory; only constant indices keep it in registers"
            }
            Self::Unfused => "`float = \"contract\"` would fuse a product with a sum",
        })
    }
}

pub fn of(job: &Job) -> BTreeSet<(Advice, Option<Location>)> {
    let (instructions, addresses) = (job.module.instructions(), alignment::addresses(job));
    let is_float = |value: Value, bits| value.ty().kind() == Kind::Float(bits);
    let is_double = |access: &Value| {
        access.accessed_pointer().is_some() && access.accessed_type().kind() == Kind::Float(64)
    };
    let has_only_singles =
        instructions.iter().any(|&it| is_float(it, 32)) && !instructions.iter().any(is_double);
    let mut parts = FxHashMap::<_, BTreeSet<u64>>::default();
    let mut advise = |instruction: Value| {
        let Some(pointer) = instruction.accessed_pointer() else {
            let is_product = |term: Value| term.is(Op::FMul) && term.users().len() == 1;
            let is_unfused = matches!(instruction.op(), Some(Op::FAdd | Op::FSub))
                && job.signature.float == FloatMode::Strict
                && instruction.operands().any(is_product);
            let computes = matches!(
                instruction.op(),
                Some(Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::Call)
            );
            let is_double = has_only_singles && computes && is_float(instruction, 64);
            return is_double.then_some(Advice::Doubles).or(is_unfused.then_some(Advice::Unfused));
        };
        let Address { base, constant, stride } = *addresses.get(&pointer)?;
        if base.is(Op::Alloca) {
            return Some(Advice::LocalMemory);
        }
        // An element is what one index selects, and the accesses to its parts differ by constants.
        let mut element = pointer;
        while element.is(Op::Gep) && job.module.gep_terms(element).1.is_empty() {
            element = element.operand(0);
        }
        let size = job.module.size_of(instruction.accessed_type());
        let is_larger =
            element.is(Op::Gep) && job.module.gep_terms(element).1.iter().any(|term| term.1 > size);
        let seen = parts.entry((element, instruction.is(Op::Load))).or_default();
        seen.insert(constant);
        (is_larger && seen.len() > 1 && stride <= size).then_some(Advice::NarrowAccesses)
    };
    let places =
        job.settings.lines_under.map(|root| lines::places(&job.module, root)).unwrap_or_default();
    let line = |index: usize| Some(Location { column: 0, ..places.get(index)?.clone()? });
    let found =
        instructions.iter().enumerate().filter_map(|(index, &it)| Some((advise(it)?, line(index))));
    found.collect()
}
