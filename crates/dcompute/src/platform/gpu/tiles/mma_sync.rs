//! Products on the tensor cores of `sm_80` and later, a warp at a time.
//!
//! A *fragment* is a warp's four registers of 16 positions along a factor's side and 32 bytes of its depth. Counted in
//! words, it lies alike for every type. Lane `4 * g + t` has word `t` of the positions `g` and `g + 8`, and then
//! word `t + 4` of both. A right factor's two middle registers are exchanged, as each instruction takes 8 of its
//! positions from two neighbouring registers.

use super::elements::{Elements, band_top, cell_column, cells, for_each_band};
use super::panel::Panel;
use super::product::{Product, STEP_BYTES};
use super::thread;
use crate::ptx;
use crate::tiles::{Factor, Operand, staged::Parts};
use dcompute_abi::tiles::Format;

/// The bands that a warp can have: 512 rows, which all four warps share.
const MOST_BANDS: usize = 32;

/// The fragment that begins at `first` along the side, and has the `step`th 32 bytes of the depth.
#[inline]
fn load_fragment<F: Factor, const IS_RIGHT: bool>(
    panel: Panel,
    is_depth_major: bool,
    first: u32,
    step: u32,
) -> [u32; 4] {
    let (lane, size) = (thread() % 32, size_of::<F>() as u32);
    // Which half of the side, and which half of the depth, a register has.
    let halves = |register: u32| {
        if IS_RIGHT { (register / 2, register % 2) } else { (register % 2, register / 2) }
    };
    // Each lane names one row of one of four matrices of 8 × 16 bytes.
    let (row, (later_side, later_depth)) = (lane % 8, halves(lane / 8));
    // SAFETY: the whole warp runs this, and reads only the panel.
    let mut words: [u32; 4] = unsafe {
        if is_depth_major {
            let address =
                panel.address(first + 8 * later_side + row, step * STEP_BYTES + 16 * later_depth);
            ptx!("ldmatrix.sync.aligned.m8n8.x4.shared.b16 %0, [%1];", address)
        } else if const { size_of::<F>() == 2 } {
            let address =
                panel.address(16 * step + 8 * later_depth + row, 2 * first + 16 * later_side);
            ptx!("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 %0, [%1];", address)
        } else {
            // `ldmatrix` transposes only 16-bit elements.
            let mut words = [0; 4];
            for index in 0..const { 16 / size_of::<F>() as u32 } {
                let ((later_side, later_depth), part) =
                    (halves(index * size / 4), index % (4 / size));
                let deep = (step * STEP_BYTES + 16 * later_depth + 4 * (lane % 4)) / size + part;
                let element = panel
                    .pointer(deep, (first + 8 * later_side + lane / 4) * size)
                    .cast::<F>()
                    .read();
                words.as_mut_ptr().cast::<F>().add(index as usize).write(element);
            }
            words
        }
    };
    if const { matches!(F::FORMAT, Format::F32) } {
        for word in &mut words {
            // SAFETY: the instruction only computes its result.
            *word = unsafe { ptx!("cvt.rna.tf32.f32 %0, %1;", *word) };
        }
    }
    words
}

/// A cell of a tile of 16-bit elements lies as a fragment does.
#[inline(always)]
pub fn fragment_of_tile<F: Copy, const R: usize, const K: usize>(
    tile: &Elements<F, R, K>,
    band: u32,
    step: u32,
) -> [u32; 4] {
    // SAFETY: this thread has set the cell's eight slots.
    unsafe { tile.slot(band, step, 0).cast::<[u32; 4]>().read_unaligned() }
}

/// Adds to 16 × 8 sums.
#[inline(always)]
fn instruction<F: Factor>(sums: &mut [u32; 4], a: [u32; 4], b: [u32; 2]) {
    // SAFETY: the whole warp runs it, and it touches only its own registers.
    unsafe {
        match const { F::FORMAT } {
            Format::F16 => ptx!(
                "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 %0, %1, %2, %0;",
                sums,
                a,
                b
            ),
            Format::Bf16 => ptx!(
                "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 %0, %1, %2, %0;",
                sums,
                a,
                b
            ),
            Format::F32 => ptx!(
                "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 %0, %1, %2, %0;",
                sums,
                a,
                b
            ),
            Format::I8 => {
                ptx!("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 %0, %1, %2, %0;", sums, a, b)
            }
        }
    }
}

/// Multiplies two panels of this `depth`, or with `takes_registers` the left tile and the right panel.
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
    [left, right]: [Panel; 2],
    depth: u32,
    takes_registers: bool,
) {
    let is_depth_major = Product::<F, A, B, R, C, K>::IS_DEPTH_MAJOR;
    if band_top::<R>(0).is_none() {
        return;
    }
    for step in 0..depth * size_of::<F>() as u32 / STEP_BYTES {
        let mut fragments = [[0; 4]; MOST_BANDS];
        for_each_band::<R>(|band, top| {
            fragments[band as usize % MOST_BANDS] = match product.left {
                Parts::InRegisters(tile) if takes_registers => fragment_of_tile(tile, band, step),
                _ => load_fragment::<F, false>(left, is_depth_major[0], top, step),
            }
        });
        for cell in 0..cells::<C>() {
            let b =
                load_fragment::<F, true>(right, is_depth_major[1], cell_column::<C>(cell), step);
            for_each_band::<R>(|band, _| {
                let a = fragments[band as usize % MOST_BANDS];
                // SAFETY: a cell has eight sums of one word each.
                let [first, second] =
                    unsafe { &mut *sums.slot_mut(band, cell, 0).cast::<[[u32; 4]; 2]>() };
                instruction::<F>(first, a, [b[0], b[1]]);
                instruction::<F>(second, a, [b[2], b[3]]);
            });
        }
    }
}
