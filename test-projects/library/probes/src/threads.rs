//! Positions, block sizes, generic kernels and targets.

use core::ops::Mul;
use dcompute::{Target, prelude::*, ptx, target};

#[kernel(block = dynamic)]
pub fn positions(out: Global<[usize; 6]>) {
    let sizes = [block_size(), block_count(), global_size()]
        .map(|size| size.x + 100 * size.y + 10_000 * size.z);
    let row = [local_index(), block_index(), block::exclusive_sum(1), sizes[0], sizes[1], sizes[2]];
    out.store(global_index(), row);
}

/// LLVM would like to merge the calls in both arms, and pass the axis at run time.
#[kernel(block = [4, 2])]
pub fn chosen_axis(wants_x: bool, out: Global<usize>) {
    if wants_x {
        out.store(global_index(), block_id().x);
    } else {
        out.store(global_index(), block_id().y);
    }
}

#[kernel(instances((f32, 2), wide = (u64, 3)), block = 32 * POWER)]
pub fn raise<T: Copy + Mul<Output = T>, const POWER: usize>(#[item] value: &mut T) {
    *value = (1..POWER).fold(*value, |product, _| product * *value);
}

/// Gives the target's family and version, then `a * b` in two halves, then `a` as a float.
#[kernel(block = 1)]
pub fn reflect(a: u32, b: u32, out: Global<u32>) {
    let product = u64::from(a) * u64::from(b);
    let portable = (product as u32, (product >> 32) as u32, a as f32);
    let (family, version, (low, high, float)) = match target() {
        Target::Nvptx { capability } => {
            // SAFETY: the instructions only compute their results.
            let results = unsafe {
                ptx!("mul.lo.u32 %0, %3, %4; mul.hi.u32 %1, %3, %4; cvt.rn.f32.u32 %2, %3;", a, b)
            };
            (1, capability, results)
        }
        Target::Vulkan { minor } => (2, minor, portable),
        Target::OpenCl { version } => (4, version, portable),
        _ => (3, 0, portable),
    };
    for (index, word) in [family, version, low, high, f32::to_bits(float)].into_iter().enumerate() {
        out.store(index, word);
    }
}

/// Adds `step` to the first value, twice that to the second, and so on. Stores `[5 + 12 * step, step]` in `sums`.
#[kernel(block = 1)]
pub fn many_operands(step: u32, values: Global<[u32; 12]>, sums: Global<[u32; 2]>) {
    let (mut own, mut total) = (values.load(0), 0);
    let steps: [u32; 12] = core::array::from_fn(|index| step * (index as u32 + 1));
    if let Target::Nvptx { .. } = target() {
        let [a, b, c, d, e, f, g, h, i, j, k, l] = steps;
        // SAFETY: the instructions touch only their operands.
        let halves: [u32; 2] = unsafe {
            ptx!(
                "add.u32 %1[0], %1[0], %3; add.u32 %1[1], %1[1], %4; add.u32 %1[2], %1[2], %5; add.u32 %1[3], %1[3], %6;
                 add.u32 %1[4], %1[4], %7; add.u32 %1[5], %1[5], %8; add.u32 %1[6], %1[6], %9; add.u32 %1[7], %1[7], %10;
                 add.u32 %1[8], %1[8], %11; add.u32 %1[9], %1[9], %12; add.u32 %1[10], %1[10], %13; add.u32 %1[11], %1[11], %14;
                 add.u32 %2, %2, %14; mov.b64 %0, %15;",
                &mut own, &mut total, a, b, c, d, e, f, g, h, i, j, k, l, u64::from(step) << 32 | 5
            )
        };
        sums.store(0, [halves[0] + total, halves[1]]);
    } else {
        own.iter_mut().zip(steps).for_each(|(value, step)| *value += step);
        sums.store(0, [5 + steps[11], step]);
    }
    values.store(0, own);
}
