//! Pipelines over parts of matrices, one after another, and those that end in a panic.

use crate::{assert_refused, setup, small_halves};
use fastrand::Rng;
use gpu::runtime::Result;

const BATCHES: usize = 2;
const ROWS: usize = 130;
const COLUMNS: usize = 24;
const DEPTH: usize = 328;

/// Runs the kernel on a batch of `a` that shares one `b`, and checks the result if there is one.
fn run(pieces: &[[usize; 4]], limit: f32, last_step: usize) -> Result<()> {
    let ((device, kernels), mut random) = (setup()?, Rng::with_seed(4));
    let a = small_halves(BATCHES * ROWS * DEPTH, &mut random);
    let b = small_halves(DEPTH * COLUMNS, &mut random);
    let (left, right) = (device.upload(&a)?, device.upload(&b)?);
    let mut c = device.zeros(BATCHES * ROWS * COLUMNS)?;
    kernels.add_pieces(
        left.matrices(BATCHES, ROWS, DEPTH)?,
        right.strided([BATCHES, DEPTH, COLUMNS], [0, COLUMNS, 1])?,
        &device.upload(pieces)?,
        limit,
        last_step,
        c.matrices_mut(BATCHES, ROWS, COLUMNS)?,
    )?;
    for (index, found) in c.to_vec()?.into_iter().enumerate() {
        let (row, column) = (index / COLUMNS, index % COLUMNS);
        let depths = pieces.iter().filter(|piece| row % ROWS < piece[0]).flat_map(
            |&[_, start, end, first]| start.saturating_add(first.saturating_mul(64))..end,
        );
        let term = |k: usize| a[row * DEPTH + k].to_f32() * b[k * COLUMNS + column].to_f32();
        assert_eq!(found, depths.map(term).sum::<f32>(), "at {row}, {column}");
    }
    Ok(())
}

#[test]
fn each_part_of_a_matrix_ends_in_zeros_where_it_is_cut() -> Result<()> {
    let pieces = [
        [ROWS, 0, DEPTH, 0],
        // These end within a tile, and begin at a misaligned column.
        [ROWS, 8, 150, 0],
        [129, 64, 128, 0],
        [ROWS, 259, DEPTH, 0],
        // These have no step, steps just past the end, and steps whose coordinates would wrap.
        [ROWS, 16, 16, 0],
        [ROWS, 192, DEPTH, 2],
        [ROWS, 256, DEPTH, 1 << 26],
        [ROWS, 264, DEPTH, 1 << 58],
    ];
    run(&pieces, f32::MAX, usize::MAX)
}

#[test]
fn a_block_may_panic_while_later_steps_are_being_copied() {
    let whole = [[ROWS, 0, DEPTH, 0]];
    assert_refused(run(&whole, f32::MAX, 1), "the step 2 is too late");
    assert_refused(run(&whole, 550.0, usize::MAX), "a sum is too large");
}

#[test]
fn a_step_may_multiply_its_tile_in_two_ways_or_in_none() -> Result<()> {
    const CHOICES: [u8; 10] = [1, 1, 0, 1, 2, 2, 3, 3, 0, 2];
    let ((device, kernels), rows, columns) = (setup()?, 60, 64 * CHOICES.len() - 8);
    let a = small_halves(rows * columns, &mut Rng::with_seed(5));
    let (left, mut c) = (device.upload(&a)?, device.zeros(64 * 64)?);
    kernels.add_squares(
        left.matrix(rows, columns)?,
        &device.upload(&CHOICES)?,
        c.matrix_mut(64, 64)?,
    )?;
    let at = |step: usize, row: usize, column: usize| match 64 * step + column {
        column if row < rows && column < columns => a[row * columns + column].to_f32(),
        _ => 0.0,
    };
    for (index, found) in c.to_vec()?.into_iter().enumerate() {
        let (i, j) = (index / 64, index % 64);
        let term = |step: usize, k| {
            f32::from(CHOICES[step] & 1) * at(step, i, k) * at(step, j, k)
                + f32::from(CHOICES[step] >> 1) * at(step, k, i) * at(step, k, j)
        };
        let expected: f32 = (0..64 * CHOICES.len()).map(|it| term(it / 64, it % 64)).sum();
        assert_eq!(found, expected, "at {i}, {j}");
    }
    Ok(())
}

/// A state machine has two barriers. NVIDIA's driver multiplies cooperative matrices wrongly in one.
#[test]
fn a_closure_that_may_panic_leaves_vulkans_barriers_in_place() {
    /// The first word of an `OpControlBarrier`.
    const BARRIER: [u8; 4] = 0x0004_00e0_u32.to_le_bytes();
    let module = include_bytes!("../../../gpu/modules/products.add_pieces.matrices.vulkan1.2.spv");
    assert!(module.chunks(4).filter(|&word| word == BARRIER).count() > 2);
}

#[test]
fn hopper_copies_such_tiles_through_tma() {
    let ptx = include_str!("../../../gpu/modules/products.add_pieces.sm_90a.ptx");
    assert!(ptx.contains("cp.async.bulk.tensor") && !ptx.contains(".local"), "{ptx}");
}
