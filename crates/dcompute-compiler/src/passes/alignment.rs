//! Gives each access to a buffer the alignment that its address is known to have.
//!
//! LLVM forgets it where it moves an access out of a loop, and a GPU then goes byte by byte. It also
//! takes each field of an aligned element to have only its own type's alignment, and then cannot join
//! the fields' accesses into wide ones.

use super::entry::positions;
use crate::analysis::graph::Graph;
use crate::ir::{Op, Slot, Value};
use crate::{error::Result, job::Job};
use rustc_hash::FxHashMap;

/// No access is wider.
pub const WIDEST: u64 = 16;

/// A pointer, as `base + constant` plus some multiple of `stride`, which is a power of two or zero.
#[derive(Clone, Copy, PartialEq)]
pub struct Address {
    pub base: Value,
    pub constant: u64,
    pub stride: u64,
}

fn lowest_bit(bits: u64) -> u64 {
    bits & bits.wrapping_neg()
}

/// A power of two that divides `index`.
fn factor(index: Value, depth: usize) -> u64 {
    let of = |side| factor(index.operand(side), depth - 1);
    let factor = match index.op().filter(|_| depth > 0) {
        _ if index.is_constant() => lowest_bit(index.as_integer().unwrap_or(1) | WIDEST),
        Some(Op::Shl) => of(0) << index.operand(1).as_integer().unwrap_or(0).min(4),
        Some(Op::Mul) => of(0) * of(1),
        Some(Op::Add | Op::Sub | Op::Or) => of(0).min(of(1)),
        Some(Op::And) => of(0).max(of(1)),
        Some(Op::ZExt | Op::SExt) => of(0),
        Some(Op::Select) => of(1).min(of(2)),
        // A counter that goes up in constant steps.
        Some(Op::Phi) => {
            let input = |input: Value| match input.is_sum() && input.operand(0) == index {
                true => factor(input.operand(1), 0),
                false => factor(input, (depth - 1).min(2)),
            };
            index.operands().map(input).min().unwrap_or(1)
        }
        _ => 1,
    };
    factor.min(WIDEST)
}

/// The address of each pointer that comes from one parameter or local variable alone.
pub fn addresses(job: &Job) -> FxHashMap<Value, Address> {
    let instructions = Graph::of(job.kernel()).instructions();
    let is_base = |value: &Value| value.is_argument() || value.is(Op::Alloca);
    let pointers =
        job.kernel().parameters().into_iter().chain(instructions).filter(|it| it.ty().is_pointer());
    let (bases, derived): (Vec<_>, Vec<_>) = pointers.partition(is_base);
    // A pointer that is absent has not been reached yet, and one with `None` has no single base.
    let mut known = FxHashMap::from_iter(
        bases.iter().map(|&base| (base, Some(Address { base, constant: 0, stride: 0 }))),
    );
    let join = |one: Option<Address>, other: Option<Address>| {
        let (one, other) = one.zip(other).filter(|(one, other)| one.base == other.base)?;
        Some(Address {
            stride: lowest_bit(
                one.stride | other.stride | one.constant.wrapping_sub(other.constant),
            ),
            ..one
        })
    };
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for &pointer in &derived {
            let of = |input: Value| {
                known
                    .get(&input)
                    .copied()
                    .or((input.is_constant() && !input.is_zero()).then_some(None))
            };
            let found = match pointer.op() {
                Some(Op::SpaceCast) => of(pointer.operand(0)).flatten(),
                // Nothing is accessed through a null pointer, so that does not count.
                Some(Op::Select) => {
                    pointer.operands().skip(1).filter_map(of).reduce(join).flatten()
                }
                Some(Op::Phi) => pointer.operands().filter_map(of).reduce(join).flatten(),
                Some(Op::Gep) => {
                    of(pointer.operand(0)).flatten().map(|Address { base, constant, stride }| {
                        let (offset, terms) = job.module.gep_terms(pointer);
                        let strides = terms.iter().fold(stride, |all, &(index, size)| {
                            all | size.wrapping_mul(factor(index, 5))
                        });
                        Address {
                            base,
                            constant: constant.wrapping_add(offset as u64),
                            stride: lowest_bit(strides),
                        }
                    })
                }
                _ => None,
            };
            // Knowledge only shrinks, so this ends.
            let merged = known.get(&pointer).map_or(found, |&earlier| join(earlier, found));
            is_settled &= known.insert(pointer, merged) == Some(merged);
        }
    }
    known.into_iter().filter_map(|(pointer, address)| Some((pointer, address?))).collect()
}

/// The positions of the pointers among the arguments of a `memcpy` or its kin.
pub fn copied_pointers(call: Value) -> &'static [usize] {
    match call.llvm_intrinsic().as_deref().map(|name| name.trim_end_matches(".inline")) {
        Some("memcpy" | "memmove") => &[0, 1],
        Some("memset") => &[0],
        _ => &[],
    }
}

pub fn run(job: &mut Job) -> Result<()> {
    let (kernel, addresses) = (job.kernel(), addresses(job));
    let buffers = positions(&job.signature.parameters).filter(|(_, it)| it.kind.is_buffer());
    let align = |at, least: usize| kernel.argument_align(at).max(least as u64);
    let buffers = FxHashMap::from_iter(
        buffers.map(|(at, it)| (kernel.parameters()[at], align(at, it.align))),
    );
    let known = |pointer: Value| {
        let Address { base, constant, stride } = *addresses.get(&pointer)?;
        let align = if base.is(Op::Alloca) { base.align() } else { *buffers.get(&base)? };
        Some(lowest_bit(align | constant | stride))
    };
    for access in kernel.instructions() {
        if let Some(align) = access.accessed_pointer().and_then(known) {
            access.with_align(access.align().max(align));
        }
        for &at in copied_pointers(access) {
            let align = known(access.operand(at)).unwrap_or(1).max(access.argument_align(at));
            access.add_number_attribute(Slot::Parameter(at), "align", align);
        }
    }
    Ok(())
}
