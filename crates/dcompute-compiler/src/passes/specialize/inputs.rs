//! The bounds of what a launch gives a kernel: positions, lengths and arguments.

use super::bounds::Bounds;
use crate::intrinsic::Native;
use crate::ir::{Op, Value};
use crate::job::Job;
use crate::passes::{coarsen, entry::positions, intrinsics::axis};
use dcompute_abi::{launch::LaunchHeader, record::ParameterKind};
use dcompute_manifest::guard::{Id, Input, Node};
use std::mem::offset_of;

/// No block has more threads, and so no more subgroups or lanes.
const MAX_THREADS: i64 = 1024;

/// The position of the parameter that `load` reads, and the offset in it, if nothing can have written there.
fn field(job: &Job, load: Value) -> Option<(usize, usize)> {
    let pointer = load.is(Op::Load).then(|| load.operand(0))?;
    let (base, offset) = match pointer.is(Op::Gep).then(|| job.module.gep_terms(pointer)) {
        Some((offset, terms)) => terms.is_empty().then_some((pointer.operand(0), offset))?,
        None => (pointer, 0),
    };
    fn is_only_read(pointer: Value) -> bool {
        pointer
            .users()
            .into_iter()
            .all(|user| user.is(Op::Load) || user.is(Op::Gep) && is_only_read(user))
    }
    let kernel = job.kernel();
    let position = kernel.parameters().iter().position(|&it| it == base)?;
    (kernel.by_value_type(position).is_some() && (position == 0 || is_only_read(base)))
        .then_some((position, offset.try_into().ok()?))
}

/// The offset in the launch header that `load` reads.
pub fn header_field(job: &Job, load: Value) -> Option<usize> {
    field(job, load).filter(|&(position, _)| position == 0).map(|(_, offset)| offset)
}

pub fn first_block_offset(axis: usize) -> usize {
    offset_of!(LaunchHeader, first_block) + 4 * axis
}

impl Bounds<'_, '_> {
    pub fn input(&mut self, value: Value) -> Option<Id> {
        let parameters = &self.job.signature.parameters;
        let is_block = |call: Value| call.is_call_of(Native::BlockId).then(|| axis(call));
        let block_axis =
            [(0, 1), (1, 0)].into_iter().filter(|_| value.is(Op::Add)).find_map(|(one, other)| {
                is_block(value.operand(one)).filter(|&it| {
                    header_field(self.job, value.operand(other)) == Some(first_block_offset(it))
                })
            });
        if let Some(axis) = block_axis.or_else(|| is_block(value)) {
            // A thread with several items also computes the positions of those past the end.
            let has_items = axis == 0 && parameters.iter().any(|it| it.kind.is_item());
            return Some(self.index_below(
                Input::Blocks(axis),
                if has_items { coarsen::ITEMS.into() } else { 0 },
            ));
        }
        let input = match value.intrinsic() {
            Some(Native::LocalId) if let Some(block) = self.job.signature.block => {
                return Some(self.between(0, i64::from(block[axis(value)]) - 1));
            }
            Some(Native::LocalId) => {
                return Some(self.index_below(Input::BlockSize(axis(value)), 0));
            }
            Some(Native::BlockSize) => Input::BlockSize(axis(value)),
            Some(Native::Lane | Native::SubgroupId) => {
                return Some(self.between(0, MAX_THREADS - 1));
            }
            Some(Native::SubgroupSize | Native::SubgroupCount) => {
                return Some(self.between(1, MAX_THREADS));
            }
            _ if value.is_argument() => {
                let position = self.job.kernel().parameters().iter().position(|&it| it == value)?;
                let has_length = |kind: ParameterKind| {
                    kind.has_length() && (kind.is_buffer() || kind == ParameterKind::Shared)
                };
                Input::Length(
                    positions(parameters)
                        .position(|(at, it)| at + 1 == position && has_length(it.kind))?,
                )
            }
            _ => self.loaded_input(value)?,
        };
        Some(self.program.add(Node::Input(input)))
    }

    fn loaded_input(&self, load: Value) -> Option<Input> {
        let ((position, offset), bits) = (field(self.job, load)?, load.ty().bits());
        let yz = offset_of!(LaunchHeader, extent_yz);
        if position == 0 {
            let extents = [(offset_of!(LaunchHeader, extent_x), 64), (yz, 32), (yz + 4, 32)];
            return extents.iter().position(|&it| it == (offset, bits)).map(Input::Extent);
        }
        let signature = self.job.signature;
        let index = positions(&signature.parameters)
            .position(|(at, it)| at == position && it.field_count() > 0)?;
        // Such an argument is more often a seed or a key than a size.
        let is_wide =
            signature.type_names.get(index).is_some_and(|name| name == "u64" || name == "i64");
        (!is_wide && bits % 8 == 0).then_some(Input::Field(index, offset, bits as usize / 8))
    }

    fn index_below(&mut self, count: Input, more: i64) -> Id {
        let count = self.program.add(Node::Input(count));
        let last = self.program.plus(count, more - 1);
        self.program.up_to(last)
    }

    fn between(&mut self, least: i64, most: i64) -> Id {
        let [least, most] = [least, most].map(|end| self.program.constant(end));
        self.program.add(Node::Span(least, most))
    }
}
