//! Shared and constant memory, pointers, and plain work for the runtime's tests.

use dcompute::prelude::*;

/// Reverses each block's values through three shared arrays, which must not overlap.
#[kernel(block = dynamic)]
pub fn through_shared(bytes: Shared<u8>, words: Shared<u64>, values: Global<u64>) {
    let (fixed, own, last) = (shared!([u32; 256]), local_index(), block_size().x - 1);
    let value = values.load(global_index());
    bytes.store(own, value as u8);
    fixed.store(own, (value >> 8) as u32);
    words.store(own, value >> 40);
    barrier();
    // One pointer that may point into either kind of array.
    let either = core::hint::black_box([words, shared!([u64; 1])])[0];
    let low = u64::from(fixed.load(last - own)) << 8 | u64::from(bytes.load(last - own));
    values.store(global_index(), either.load(last - own) << 40 | low);
}

#[kernel]
pub fn look_up(scales: Constant<u8>, table: Constant<[u32; 2]>, #[item] value: &mut u32) {
    let [a, b] = table[*value as usize];
    *value = scales.iter().fold(a + b, |product, &scale| product * u32::from(scale));
}

/// Sums one value from each address space, through generic pointers.
///
/// # Safety
/// `global` and `constant` must not be empty.
#[kernel(block = 1)]
pub unsafe fn five_spaces(global: Pointer<space::Global, u32>, constant: Constant<u32>) {
    let (mut local, shared) = (1, shared!([u32; 1]).as_pointer());
    let private = Pointer::from_local(&mut local);
    // SAFETY: each points to a value, and only this thread runs.
    unsafe {
        shared.write(20);
        let all = [
            private.to_generic(),
            shared.to_generic(),
            constant.as_pointer().to_generic(),
            global.to_generic(),
        ];
        let all = core::hint::black_box(all);
        all[3].assume_in::<space::Global>().write(all.iter().map(|each| each.read()).sum());
    }
}

#[kernel]
pub fn add(#[item] from: &u32, #[item] to: &mut u32) {
    *to += from;
}

#[kernel]
pub fn shift(offset: f32, #[item] value: &mut f32) {
    *value += offset;
}

/// Adds as `add` does, except that the last thread panics first, unless `excuse` is zero.
#[kernel]
pub fn add_or_refuse(excuse: u32, from: &[u32], to: Global<u32>) {
    let index = global_index();
    assert!(excuse == 0 || index + 1 != to.len(), "refused with {excuse}");
    if index < to.len() {
        to.update(index, |sum| sum.wrapping_add(from[index]));
    }
}

#[kernel(block = 1024)]
pub fn count_block(counts: Global<u32>) {
    counts.store(global_index(), block::sum(1u32));
}

/// Steps a random number generator, to take time.
#[kernel]
pub fn churn(steps: u32, #[item] state: &mut u32) {
    *state = churned(*state, steps);
}

pub fn churned(state: u32, steps: u32) -> u32 {
    (0..steps).fold(state, |x, _| (x ^ x >> 15).wrapping_mul(0x2c1b_3c6d).wrapping_add(1))
}

/// The kernel whose parameters the manual lays out.
#[kernel(block = 64)]
pub fn scale(factor: u16, values: Global<u32>) {
    values.update(global_id().x, |value| value * u32::from(factor));
}

pub const SLICING_LINE: u32 = line!() + 4;

#[kernel(block = 1)]
pub fn clear_through(last: usize, values: Global<u32>) {
    let part = values.slice(1..=last);
    (0..part.len()).for_each(|index| part.store(index, 0));
}

#[dcompute::test]
fn each_instance_of_a_generic_function_has_its_own_shared_array() {
    fn numbered<'a, const NUMBER: usize>() -> Shared<'a, u32> {
        shared!([u32; 4])
    }
    fn typed<'a, T>(_: T) -> Shared<'a, u32> {
        shared!([u32; 4])
    }
    let local = 0;
    let arrays =
        [numbered::<0>(), numbered::<1>(), typed(&local), typed(|| local), typed(|| local)];
    (1..).zip(arrays).for_each(|(number, array)| array.store(0, number));
    assert!((1..).zip(arrays).all(|(number, array)| array.load(0) == number));
    // The same instance has the same array, whatever the lifetimes.
    assert!(numbered::<1>().load(0) == 2 && typed(&0).load(0) == 3);
}

/// Passes a value through the last words of a fixed array of 60 KiB and of one whose length the launch chooses.
#[kernel(block = 32)]
pub fn through_much_shared(chosen: Shared<u32>, values: Global<u32>) {
    let (fixed, own) = (shared!([u32; 15 << 10]), local_index());
    fixed.store(fixed.len() - 1 - own, values.load(own));
    chosen.store(own, 0);
    chosen.store(chosen.len() - 1 - own, 100);
    barrier();
    values.store(own, fixed.load(fixed.len() - 32 + own) + chosen.load(chosen.len() - 32 + own));
}
