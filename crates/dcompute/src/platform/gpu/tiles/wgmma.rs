//! Products of `f16`, `bf16` and `i8` on the tensor cores of `sm_90a`, four warps at a time.
//!
//! `wgmma` runs in the background, and its registers must be left alone until it has ended. So one piece of inline
//! PTX holds a whole run of them and the wait, and no compiler can put anything between.

use super::elements::{CELL, Elements, for_each_band};
use super::mma_sync::fragment_of_tile;
use super::panel::Panel;
use super::product::{Product, STEP_BYTES};
use crate::ptx::{Inputs, Template, run};
use crate::tiles::{Factor, Operand, staged::Parts};
use core::marker::PhantomData;
use dcompute_abi::tiles::Format;

/// The most instructions in a run. Each takes [`STEP_BYTES`] of the depth.
const MOST_STEPS: usize = 8;

/// The instructions in each run over a depth of so many bytes.
const fn steps_in_run(depth_bytes: u32) -> usize {
    1 << ((depth_bytes / STEP_BYTES) as usize | MOST_STEPS).trailing_zeros()
}

/// The matrix descriptor for a panel from `first` along its side, at the `step`th 32 bytes of its depth.
#[inline(always)]
fn descriptor(panel: Panel, is_depth_major: bool, first: u32, step: u32) -> u64 {
    let width = panel.block_bytes();
    let (offset, to_next_block) = match is_depth_major {
        true => (panel.plain_offset(first, step * STEP_BYTES), 16),
        false => (panel.plain_offset(16 * step, 2 * first), panel.rows * width),
    };
    let (to_next_eight_rows, swizzle) = (8 * width, 8 - width.ilog2());
    // Addresses count 16 bytes, and shared memory ends before they overflow their field.
    let address = (super::intrinsics::shared_address(panel.start) & 0x3_ffff) / 16 + offset / 16;
    u64::from(address + (to_next_block / 16 << 16))
        | u64::from(to_next_eight_rows / 16 | swizzle << 30) << 32
}

/// Text that is put together at compile time.
struct Text {
    bytes: [u8; 2048],
    length: usize,
}

impl Text {
    /// Appends `pattern`, with the next of `numbers` for each `#`. They are below 1,000.
    const fn push(&mut self, pattern: &str, mut numbers: &[usize]) {
        let mut rest = pattern.as_bytes();
        while let [byte, later @ ..] = rest {
            if let (b'#', [number, later @ ..]) = (*byte, numbers) {
                let mut unit = if *number >= 100 {
                    100
                } else if *number >= 10 {
                    10
                } else {
                    1
                };
                while unit > 0 {
                    self.bytes[self.length] = b'0' + (*number / unit % 10) as u8;
                    (self.length, unit) = (self.length + 1, unit / 10);
                }
                numbers = later;
            } else {
                self.bytes[self.length] = *byte;
                self.length += 1;
            }
            rest = later;
        }
    }

    const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.length).0) {
            Ok(text) => text,
            Err(_) => panic!("patterns are text"),
        }
    }
}

/// The run of a product `P` for the `SUMS` that each thread has of 64 rows and twice as many columns. `%0` is the
/// sums, `%1` has the left factor's descriptors or fragments, and `%2` the right factor's descriptors.
struct Run<P, const SUMS: usize>(PhantomData<P>);

impl<
    F: Factor,
    A: Operand<F, R, K>,
    B: Operand<F, K, C>,
    const R: usize,
    const C: usize,
    const K: usize,
    const SUMS: usize,
> Run<Product<'_, F, A, B, R, C, K>, SUMS>
{
    const BUILT: Text = {
        let (mut text, mut step) = (Text { bytes: [0; _], length: 0 }, 0);
        let [left, right] = Product::<F, A, B, R, C, K>::IS_DEPTH_MAJOR;
        text.push("wgmma.fence.sync.aligned;\n", &[]);
        while step < steps_in_run(Product::<F, A, B, R, C, K>::DEPTH_BYTES) {
            text.push("wgmma.mma_async.sync.aligned.m64n#", &[2 * SUMS]);
            let types = match F::FORMAT {
                Format::F16 => "k16.f32.f16.f16 %0, ",
                Format::Bf16 => "k16.f32.bf16.bf16 %0, ",
                // No `f32` comes here, but rustc builds the text for each product.
                Format::I8 | Format::F32 => "k32.s32.s8.s8 %0, ",
            };
            text.push(types, &[]);
            // The ones keep the sums and the signs of the factors. The last numbers say which factors are transposed.
            if let Format::I8 = F::FORMAT {
                text.push("%1[#], %2[#], 1;\n", &[step, step]);
            } else if Product::<F, A, B, R, C, K>::IS_LEFT_IN_REGISTERS {
                text.push(
                    "{%1[#], %1[#], %1[#], %1[#]}, ",
                    &[4 * step, 4 * step + 1, 4 * step + 2, 4 * step + 3],
                );
                text.push("%2[#], 1, 1, 1, #;\n", &[step, !right as usize]);
            } else {
                text.push(
                    "%1[#], %2[#], 1, 1, 1, #, #;\n",
                    &[step, step, !left as usize, !right as usize],
                );
            }
            step += 1;
        }
        text.push("wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 0;", &[]);
        text
    };
}

impl<
    F: Factor,
    A: Operand<F, R, K>,
    B: Operand<F, K, C>,
    const R: usize,
    const C: usize,
    const K: usize,
    const SUMS: usize,
> Template for Run<Product<'_, F, A, B, R, C, K>, SUMS>
{
    const TEXT: &'static str = Self::BUILT.as_str();
}

/// `R` must be a multiple of 64, so that four warps have neighbouring bands.
#[inline]
pub fn multiply<
    F: Factor,
    A: Operand<F, R, K>,
    B: Operand<F, K, C>,
    const R: usize,
    const C: usize,
    const K: usize,
>(
    sums: &mut Elements<F::Sum, R, C>,
    product: &Product<F, A, B, R, C, K>,
    panels: [Panel; 2],
) {
    if const { C % 256 == 0 } {
        in_runs::<128, F, A, B, R, C, K>(sums, product, panels);
    } else if const { C % 128 == 0 } {
        in_runs::<64, F, A, B, R, C, K>(sums, product, panels);
    } else if const { C % 64 == 0 } {
        in_runs::<32, F, A, B, R, C, K>(sums, product, panels);
    } else if const { C % 32 == 0 } {
        in_runs::<16, F, A, B, R, C, K>(sums, product, panels);
    } else {
        in_runs::<8, F, A, B, R, C, K>(sums, product, panels);
    }
}

#[inline]
fn in_runs<
    const SUMS: usize,
    F: Factor,
    A: Operand<F, R, K>,
    B: Operand<F, K, C>,
    const R: usize,
    const C: usize,
    const K: usize,
>(
    sums: &mut Elements<F::Sum, R, C>,
    product: &Product<F, A, B, R, C, K>,
    [left, right]: [Panel; 2],
) {
    let (is_depth_major, steps) = (
        Product::<F, A, B, R, C, K>::IS_DEPTH_MAJOR,
        const { steps_in_run(Product::<F, A, B, R, C, K>::DEPTH_BYTES) as u32 },
    );
    let runs = Product::<F, A, B, R, C, K>::DEPTH_BYTES / STEP_BYTES / steps;
    for_each_band::<R>(|band, top| {
        for number in 0..(C / (2 * SUMS)) as u32 * runs {
            let (column, first) = (number / runs * 2 * SUMS as u32, number % runs * steps);
            let (mut descriptors, mut fragments) = ([[0; MOST_STEPS]; 2], [[0; 4]; MOST_STEPS]);
            for step in 0..steps {
                match product.left {
                    Parts::InRegisters(tile) => {
                        fragments[step as usize] = fragment_of_tile(tile, band, first + step)
                    }
                    Parts::InMemory(_) => {
                        descriptors[0][step as usize] =
                            descriptor(left, is_depth_major[0], top & !63, first + step)
                    }
                }
                descriptors[1][step as usize] =
                    descriptor(right, is_depth_major[1], column, first + step);
            }
            let text = Run::<Product<F, A, B, R, C, K>, SUMS>(PhantomData);
            // SAFETY: all four warps run it. It reads only the panels, and has ended when the text has.
            unsafe {
                let inputs = Inputs::NONE
                    .with(&mut *sums.slot_mut(band, column / CELL, 0).cast::<[u32; SUMS]>());
                if const { Product::<F, A, B, R, C, K>::IS_LEFT_IN_REGISTERS } {
                    run(
                        text,
                        inputs
                            .with(bytemuck::cast::<_, [u32; 4 * MOST_STEPS]>(fragments))
                            .with(descriptors[1]),
                    )
                } else {
                    run(text, inputs.with(descriptors[0]).with(descriptors[1]))
                }
            }
        }
    });
}
