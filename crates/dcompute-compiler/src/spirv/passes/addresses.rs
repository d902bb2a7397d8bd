//! Gives every variable an address, so that a pointer can be an ordinary 64-bit integer.
//!
//! Constants lie in a buffer that the runtime uploads. Private and shared variables lie in arrays of
//! words, one per class of [`Origins`]; their addresses are made up, with the address space in the
//! top byte. A device address has `0x00` or `0xff` there.

use super::parameters;
use crate::analysis::origins::Origins;
use crate::ir::{Builder, Op, PRIVATE, SHARED, Test, Value};
use crate::passes::constant_data::{Constants, DataAccess, Placement, Rewriter};
use crate::passes::entry::LAUNCH_SHARED;
use crate::spirv::calls::{Action, OPEN_ARRAY, Place};
use crate::{error::Result, job::Job};
use dcompute_abi::launch::LaunchHeader;
use rustc_hash::{FxHashMap, FxHashSet};
use std::{collections::BTreeMap, mem::offset_of};

const TAG_SHIFT: u64 = 56;

fn tag(space: u32) -> u64 {
    0x40 + u64::from(space)
}

/// The array that holds one class of variables.
#[derive(Clone, Copy)]
pub struct WordArray {
    pub variable: Value,
    /// The low half of its address.
    pub start: u64,
    /// 4, or 8 if it must allow 64-bit atomics.
    pub word_size: u64,
}

impl WordArray {
    pub fn space(self) -> u32 {
        self.variable.ty().address_space()
    }

    /// Whether `pointer` points into this array's address space.
    pub fn shares_space_with(self, builder: &Builder, pointer: Value) -> Value {
        builder.compare(
            Test::Eq,
            builder.lshr(builder.bits_of(pointer), TAG_SHIFT),
            tag(self.space()),
        )
    }
}

pub struct Addresses {
    /// By class.
    pub arrays: FxHashMap<usize, WordArray>,
    /// Of each private and shared variable.
    pub made_up: FxHashMap<Value, u64>,
    /// Where each constant lies in the uploaded data.
    constants: FxHashMap<Value, Placement>,
}

impl Addresses {
    /// Lays all variables out. The classes in `wide` get 64-bit words.
    pub fn assign(job: &mut Job, origins: &Origins, wide: &FxHashSet<usize>) -> Result<Self> {
        let constants = Constants::of(&job.module)?.lay_out(job);
        let mut addresses =
            Self { arrays: FxHashMap::default(), made_up: FxHashMap::default(), constants };
        let mut classes = BTreeMap::<usize, Vec<Value>>::new();
        for (index, &variable) in origins.variables.iter().enumerate() {
            classes.entry(origins.class(index)).or_default().push(variable);
        }
        // The launch-sized memory has no known end, so it comes last.
        let open = job.module.variable(LAUNCH_SHARED);
        let mut classes = Vec::from_iter(classes);
        classes.sort_by_key(|(_, members)| open.is_some_and(|open| members.contains(&open)));
        let mut end = 0u64;
        for (class, mut members) in classes {
            members.sort_by_key(|&member| Some(member) == open);
            let space = if members[0].is(Op::Alloca) { PRIVATE } else { SHARED };
            let word_size = if wide.contains(&class) { 8 } else { 4 };
            let start = end.next_multiple_of(job.module.extent_of(members[0]).1.max(word_size));
            end = start;
            for &member in &members {
                let (size, align) = job.module.extent_of(member);
                let offset = end.next_multiple_of(align.max(word_size));
                addresses.made_up.insert(member, tag(space) << TAG_SHIFT | offset);
                end = offset + size.max(1);
            }
            let ty = job
                .module
                .constants()
                .int(8 * word_size as u32)
                .array((end - start).div_ceil(word_size));
            let variable = job.module.add_variable(ty, space);
            if members.last() == open.as_ref() {
                variable.set_name(OPEN_ARRAY);
            }
            addresses.arrays.insert(class, WordArray { variable, start, word_size });
        }
        Ok(addresses)
    }

    /// Replaces every use of a variable by its address, and every constant expression by instructions.
    pub fn substitute(&self, job: &Job) -> Result<()> {
        let (instructions, builder) =
            (job.kernel().instructions(), Builder::at_start(job.kernel()));
        let root = parameters::read(job, &builder, offset_of!(LaunchHeader, constants) as u64, 2);
        let made_up = |(&variable, &address): (&Value, &u64)| {
            (variable, builder.reinterpret(builder.freeze(builder.i64(address)), variable.ty()))
        };
        let known = self.made_up.iter().map(made_up).collect();
        let load = |builder: &Builder, address| {
            let place = Place::Global { address, align: 8, read_only: true };
            place.access(builder, Action::Load, 64, &[])
        };
        let access = DataAccess { load, pointer: Builder::reinterpret };
        let mut rewriter =
            Rewriter { job, builder, root, placements: &self.constants, access, known };
        rewriter.rewrite(&instructions, &Value::is_constant_expression)?;
        instructions.into_iter().filter(|local| local.is(Op::Alloca)).for_each(Value::erase);
        Ok(())
    }
}
