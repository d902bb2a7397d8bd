//! Builds the atomics that SPIR-V lacks, `nand`, float addition and those on part of a word, from a
//! loop that swaps the whole word.

use super::composites::replace_found;
use crate::analysis::origins::Origins;
use crate::ir::{AtomicOp, Builder, Op, Ordering, Test, Value};
use crate::passes::atomics::{check, updated};
use crate::{error::Result, job::Job};
use rustc_hash::FxHashSet;

/// The classes of shared arrays that need 64-bit words.
pub fn wide_classes(kernel: Value, origins: &Origins) -> FxHashSet<usize> {
    let atomics = kernel.instructions().into_iter().filter(|access| access.is_atomic());
    let class = |access: Value| {
        origins
            .of_pointer(access.accessed_pointer()?)
            .shared
            .filter(|_| access.accessed_type().bits() == 64)
    };
    atomics.filter_map(class).collect()
}

pub fn run(job: &mut Job) -> Result<()> {
    // An expansion turns its pointer into an integer. That can put its array in one class with an
    // array of 64-bit words, and then its own atomics are narrow in turn.
    while expand_all(job)? {}
    Ok(())
}

/// Tells whether it has expanded any.
fn expand_all(job: &Job) -> Result<bool> {
    let origins = Origins::of(&job.module, job.kernel());
    let wide = wide_classes(job.kernel(), &origins);
    let atomics = job.kernel().instructions().into_iter().filter(|access| access.is_atomic());
    let with_word = |access: Value| {
        let is_wide = origins
            .of_pointer(access.accessed_pointer()?)
            .shared
            .is_some_and(|class| wide.contains(&class));
        Some((access, if is_wide { 64 } else { access.accessed_type().bits().max(32) }))
    };
    let mut has_expanded = false;
    for (access, word_bits) in atomics.filter_map(with_word).collect::<Vec<_>>() {
        check(access)?;
        let missing = [AtomicOp::LLVMAtomicRMWBinOpNand, AtomicOp::LLVMAtomicRMWBinOpFAdd];
        let is_missing = access.is(Op::AtomicRmw) && missing.contains(&access.atomic_op());
        if is_missing || access.accessed_type().bits() < word_bits {
            expand(access, word_bits);
            has_expanded = true;
        }
    }
    Ok(has_expanded)
}

fn expand(access: Value, word_bits: u32) {
    let (builder, bits) = (Builder::before(access), access.accessed_type().bits());
    let (word, pointer) = (builder.int(word_bits), access.accessed_pointer().expect("an access"));
    let byte = builder.and(builder.bits_of(pointer), u64::from(word_bits - bits) / 8);
    let address = builder.offset(pointer, builder.sub(builder.i64(0), byte));
    let shift = builder.resize(builder.shl(byte, 3), word.bits());
    let part = |whole| builder.resize(builder.lshr(whole, shift), bits);
    let mut old = builder.load(word, address).with_ordering(Ordering::LLVMAtomicOrderingMonotonic);
    if !access.is(Op::Load) {
        let (head, done) = (access.split_before(), access.block());
        let attempt = done.new_before();
        builder.move_to_end(head);
        builder.jump(attempt);
        builder.move_to_end(attempt);
        old = builder.phi(word, &[(old, head)]);
        let new = match access.is(Op::Store) {
            true => builder.bits_of(access.operand(0)),
            false => updated(&builder, access, part(old)),
        };
        let change = builder.shl(builder.resize(builder.xor(new, part(old)), word.bits()), shift);
        let found = builder.compare_exchange(address, old, builder.xor(old, change));
        old.add_incoming(found, attempt);
        builder.branch(builder.compare(Test::Eq, found, old), done, attempt);
        builder.move_before(access);
    }
    replace_found(access, builder.reinterpret(part(old), access.accessed_type()));
}
