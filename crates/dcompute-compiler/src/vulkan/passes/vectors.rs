//! Loads the words of 16 aligned bytes of read-only memory at once. Drivers do not join them.

use crate::analysis::facts::base_and_offset;
use crate::ir::{Builder, Value};
use crate::spirv::calls::{Access, Action, LOAD_VECTOR, Place, WORD};
use crate::{error::Result, job::Job};
use rustc_hash::FxHashMap;

/// A load of one word, from a constant distance past a value.
#[derive(Clone, Copy)]
struct Load {
    call: Value,
    base: Value,
    offset: i64,
    align: u64,
}

impl Load {
    fn of(call: Value) -> Option<Self> {
        let Access { action: Action::Load, place, bits: 32, .. } = Access::of(call)? else {
            return None;
        };
        let Place::Global { address, align, read_only: true } = place else {
            return None;
        };
        let (base, offset) = base_and_offset(address);
        Some(Self { call, base, offset, align })
    }
}

pub fn run(job: &mut Job) -> Result<()> {
    for block in job.kernel().blocks() {
        let loads = Vec::from_iter(block.instructions().into_iter().filter_map(Load::of));
        let aligned = loads.iter().filter(|load| load.align >= 16);
        let phases = FxHashMap::from_iter(aligned.map(|load| (load.base, load.offset)));
        let word = |load: &Load| {
            Some(load.offset.wrapping_sub(*phases.get(&load.base)?) & 15)
                .filter(|byte| byte % 4 == 0)
        };
        let (mut groups, mut numbers) = (Vec::<Vec<_>>::new(), FxHashMap::default());
        for (load, byte) in loads.iter().filter_map(|load| Some((*load, word(load)?))) {
            let start = load.offset.wrapping_sub(byte);
            let number = *numbers.entry((load.base, start)).or_insert(groups.len());
            groups.resize(groups.len().max(number + 1), Vec::new());
            groups[number].push((load, byte));
        }
        // The bytes that are not wanted lie in the same page as those that are.
        for group in groups.into_iter().filter(|group| group.len() > 2) {
            let (first, byte) = group[0];
            let b = Builder::before(first.call);
            let start = b.add(first.base, first.offset.wrapping_sub(byte) as u64);
            let vector = b.call_named(LOAD_VECTOR, b.int(32), &[start]);
            let take = |(_, byte): &(Load, i64)| {
                b.call_named(WORD, b.int(32), &[vector, b.i32(*byte as u64 / 4)])
            };
            let words = Vec::from_iter(group.iter().map(take));
            group.iter().zip(words).for_each(|((load, _), word)| load.call.replace_and_erase(word));
        }
    }
    Ok(())
}
