//! Keeps a thread's largest arrays in device memory, if a driver might have no room for them all.
//!
//! Each block of a dispatch has a part of the scratch memory. In it, the threads' copies of a word
//! lie side by side, so that a subgroup's accesses combine.

use super::Emitter;
use crate::ir::{Module, PRIVATE, Value};
use crate::spirv::writer::ids;
use dcompute_abi::launch::SCRATCH_CONSTANT;
use rspirv::spirv::{BuiltIn, Op, Word};

/// Vulkan states no limit. On an H100 it is between 12,288 and 16,000 bytes.
const MAX_PRIVATE_BYTES: u64 = 13 << 10;

/// Where a thread has its copy of an array.
#[derive(Clone, Copy)]
pub struct Column {
    address: Word,
    /// The bytes from one word to the next.
    stride: Word,
}

pub fn word_bytes(array: Value) -> u32 {
    array.value_type().member(0).bits() / 8
}

/// The arrays that move, each with its offset, and the bytes that they take.
pub fn lay_out(module: &Module) -> (Vec<(Value, u64)>, u64) {
    let size = |array: &Value| module.extent_of(*array).0.next_multiple_of(8);
    let mut arrays = module.variables();
    arrays.retain(|array| array.ty().address_space() == PRIVATE);
    arrays.sort_by_key(size);
    let (all, mut moved, mut end) = (arrays.iter().map(size).sum::<u64>(), Vec::new(), 0);
    while let Some(array) = arrays.pop_if(|_| all - end > MAX_PRIVATE_BYTES) {
        moved.push((array, end));
        end += size(&array);
    }
    (moved, end)
}

/// The arrays that the runtime may pad, so that the driver leaves them in memory. A shorter array is better off in
/// registers, and padding must not take a thread past its limit.
pub fn paddable(module: &Module) -> Vec<Value> {
    const MAX_ARRAYS: usize = 4;
    let mut arrays = module.variables();
    arrays.retain(|array| array.ty().address_space() == PRIVATE);
    let bytes: u64 = arrays.iter().map(|array| module.extent_of(*array).0).sum();
    arrays.retain(|array| array.value_type().member_count() > 16);
    arrays.truncate(if bytes < MAX_PRIVATE_BYTES / 2 { MAX_ARRAYS } else { 0 });
    arrays
}

impl Emitter<'_> {
    /// Finds this thread's columns, given what [`lay_out`] gave and the size of a fixed block.
    pub(super) fn start_scratch(
        &mut self,
        (arrays, bytes): &(Vec<(Value, u64)>, u64),
        block: Option<[u32; 3]>,
    ) {
        if arrays.is_empty() {
            return;
        }
        let [zero, one] = [0, 1].map(|number| self.out.u32(number));
        let (mut threads, mut thread, mut slot) = (one, zero, zero);
        for axis in (0..3).rev() {
            let side = match block {
                Some(block) => self.out.u32(block[axis]),
                None => self.out.specialized(axis as u32, 1),
            };
            let [own, own_block, blocks] =
                [BuiltIn::LocalInvocationId, BuiltIn::WorkgroupId, BuiltIn::NumWorkgroups]
                    .map(|which| self.built_in(which, axis));
            threads = self.multiply_add(threads, side, zero);
            thread = self.multiply_add(thread, side, own);
            slot = self.multiply_add(slot, blocks, own_block);
        }
        let (uint, wide) = (self.out.uint(32), self.out.uint(64));
        let halves = [0, 1].map(|half| self.out.specialized(SCRATCH_CONSTANT + half, 0));
        let pair = self.out.vector(uint, 2);
        let halves = self.out.compute(Op::CompositeConstruct, pair, ids(&halves));
        let start = self.out.compute(Op::Bitcast, wide, ids(&[halves]));
        for &(array, offset) in arrays {
            let [bytes, offset, word] =
                [*bytes as u32, offset as u32, word_bytes(array)].map(|it| self.out.u32(it));
            let before = self.multiply_add(slot, bytes, offset);
            let own = self.multiply_add(thread, word, zero);
            let own = self.multiply_add(before, threads, own);
            let (address, stride) = (self.past(start, own), self.multiply_add(threads, word, zero));
            self.columns.insert(array, Column { address, stride });
        }
    }

    /// The device address of a word.
    pub(super) fn in_column(&mut self, column: Column, index: Word) -> Word {
        let uint = self.out.uint(32);
        let offset = self.out.compute(Op::IMul, uint, ids(&[index, column.stride]));
        self.past(column.address, offset)
    }

    /// In 32 bits, which are enough for the scratch memory.
    fn multiply_add(&mut self, left: Word, right: Word, added: Word) -> Word {
        let uint = self.out.uint(32);
        let product = self.out.compute(Op::IMul, uint, ids(&[left, right]));
        self.out.compute(Op::IAdd, uint, ids(&[product, added]))
    }

    fn past(&mut self, address: Word, offset: Word) -> Word {
        let wide = self.out.uint(64);
        let offset = self.out.compute(Op::UConvert, wide, ids(&[offset]));
        self.out.compute(Op::IAdd, wide, ids(&[address, offset]))
    }
}
