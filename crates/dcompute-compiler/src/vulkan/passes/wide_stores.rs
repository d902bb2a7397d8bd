//! Makes one store of two neighbouring ones to a buffer, if their alignment allows it. Drivers do not join them, and
//! each would write half of the words that a subgroup covers.

use crate::analysis::facts::base_and_offset;
use crate::ir::{Builder, Op, Value};
use crate::spirv::calls::{Access, Action, Place};
use crate::{error::Result, job::Job};

#[derive(Clone, Copy)]
struct Store {
    call: Value,
    address: Value,
    align: u64,
    bits: u32,
    value: Value,
}

impl Store {
    fn of(call: Value) -> Option<Self> {
        let Access { action: Action::Store, place, bits, inputs } = Access::of(call)? else {
            return None;
        };
        let Place::Global { address, align, .. } = place else { return None };
        Some(Self { call, address, align, bits, value: inputs[0] })
    }

    /// Replaces it and `next`, if that stores the bytes after its own.
    fn join(self, next: Self) -> Option<Self> {
        let ((base, offset), bytes) = (base_and_offset(self.address), u64::from(self.bits / 8));
        let follows = base_and_offset(next.address) == (base, offset.wrapping_add(bytes as i64));
        (follows && self.bits == next.bits && self.bits < 64 && self.align >= 2 * bytes)
            .then_some(())?;
        let (b, bits) = (Builder::before(next.call), 2 * self.bits);
        let [low, high] = [self.value, next.value].map(|value| b.resize(value, bits.max(32)));
        let place = Place::Global { address: self.address, align: self.align, read_only: false };
        let call =
            place.access(&b, Action::Store, bits, &[b.or(low, b.shl(high, u64::from(self.bits)))]);
        [self.call, next.call].into_iter().for_each(Value::erase);
        Self::of(call)
    }
}

pub fn run(job: &mut Job) -> Result<()> {
    for block in job.kernel().blocks() {
        // The stores since the last other call, which might access memory.
        let mut stores = Vec::<Store>::new();
        for call in
            block.instructions().into_iter().filter(|it| it.is(Op::Call) || it.is(Op::Fence))
        {
            let Some(mut store) = Store::of(call) else {
                stores.clear();
                continue;
            };
            while let Some(both) = stores.last().and_then(|earlier| earlier.join(store)) {
                stores.pop();
                store = both;
            }
            stores.push(store);
        }
    }
    Ok(())
}
