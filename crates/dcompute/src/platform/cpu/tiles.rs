//! Tile kernels on the CPU back end, where a block is one thread that holds whole tiles.

use crate::block::Value;
use crate::tiles::staged::{
    Form, Parts,
    private::{Start, Unrolling},
};
use crate::tiles::{Factor, Operand, Windows, region::Region, tile::combine_sixteen};
use bytemuck::{AnyBitPattern, Zeroable};
use core::{array, mem::MaybeUninit, ops::Range};

/// Calls `body` for each tile of the current run.
#[inline]
pub fn for_each_tile(body: impl Fn()) {
    super::for_each_thread::<false>(|_| body());
}

#[inline]
pub(crate) fn block() -> u32 {
    super::global_id()[0] as u32
}

/// A position in a tile.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub row: u32,
    pub column: u32,
}

/// The elements of a tile.
#[derive(Clone, Copy)]
pub struct Elements<T, const R: usize, const C: usize>([[T; C]; R]);

impl<T: Copy, const R: usize, const C: usize> Elements<T, R, C> {
    #[inline]
    pub(crate) fn build(element: impl Fn(Place) -> T) -> Self {
        // `array::from_fn` would keep several copies of a large tile on the stack.
        let mut all = MaybeUninit::<Self>::uninit();
        for row in 0..R {
            for column in 0..C {
                let value = element(Place { row: row as u32, column: column as u32 });
                // SAFETY: the element lies in the array.
                unsafe { (&raw mut (*all.as_mut_ptr()).0[row][column]).write(value) };
            }
        }
        // SAFETY: each element is written.
        unsafe { all.assume_init() }
    }

    /// A tile of one row or one column is repeated along that axis.
    #[inline]
    pub(crate) fn at(&self, Place { row, column }: Place) -> T {
        self.0[if R == 1 { 0 } else { row as usize }][if C == 1 { 0 } else { column as usize }]
    }

    #[inline]
    pub(crate) fn reduce_rows<Kind>(&self, combine: impl Fn(T, T) -> T) -> Elements<T, R, 1>
    where
        T: Value<Kind>,
    {
        Elements::build(|Place { row, .. }| {
            let row = &self.0[row as usize];
            let folded = |first: u32| {
                let first = first as usize;
                (1..C / 16)
                    .fold(row[first], |earlier, cell| combine(earlier, row[16 * cell + first]))
            };
            combine_sixteen(folded, &combine)
        })
    }
}

impl<T: AnyBitPattern, const R: usize, const C: usize> Elements<T, R, C> {
    #[inline]
    pub(crate) fn load(region: &Region<T>) -> Self {
        Self::build(|at| region.get(at.row, at.column))
    }

    /// # Safety
    /// The region must be this block's to write.
    #[inline]
    pub(crate) unsafe fn store(&self, region: &Region<T>) {
        for (row, values) in (0..region.inside[0]).zip(&self.0) {
            for (column, &value) in (0..region.inside[1]).zip(values) {
                // SAFETY: the caller's promise.
                unsafe { region.set(row, column, value) };
            }
        }
    }
}

#[inline]
fn factor<F: Factor, O: Operand<F, R, C>, const R: usize, const C: usize>(
    operand: &O,
    row: usize,
    column: usize,
) -> F::Sum {
    match (operand.parts(), O::FORM) {
        (Parts::InRegisters(elements), _) => elements.0[row][column],
        (Parts::InMemory(source), Form::Transposed) => source.region.get(column as u32, row as u32),
        (Parts::InMemory(source), _) => source.region.get(row as u32, column as u32),
    }
    .widen()
}

/// Each sum takes its products in order. It stays in a vector register for 16 of them.
#[inline]
pub(crate) fn add_product<F: Factor, const R: usize, const C: usize, const K: usize>(
    sums: &mut Elements<F::Sum, R, C>,
    a: &impl Operand<F, R, K>,
    b: &impl Operand<F, K, C>,
) {
    let mut right = [[F::Sum::zeroed(); C]; 16];
    for first in (0..K).step_by(16) {
        for (k, values) in (first..).zip(&mut right) {
            (0..).zip(values).for_each(|(column, value)| *value = factor(b, k, column));
        }
        for (row, sums) in sums.0.iter_mut().enumerate() {
            let left: [F::Sum; 16] = array::from_fn(|k| factor(a, row, first + k));
            for (cell, sums) in sums.as_chunks_mut::<16>().0.iter_mut().enumerate() {
                let add = |sums: [F::Sum; 16], (&left, right): (&F::Sum, &[F::Sum; C])| {
                    array::from_fn(|column| {
                        F::add_product(sums[column], left, right[16 * cell + column])
                    })
                };
                *sums = left.iter().zip(&right).fold(*sums, add);
            }
        }
    }
}

/// The CPU reads a staged tile from its matrix, and so holds no memory for it.
pub(crate) struct Lease;

/// The CPU loads nothing ahead.
pub enum PrefetchedTile {}

#[inline]
pub(crate) fn has_tensor_cores<F: Factor>() -> bool {
    let _ = F::FORMAT;
    false
}

pub(crate) unsafe fn copy<F, const R: usize, const C: usize>(
    _: &Region<F>,
    _: *mut u8,
    _: Unrolling,
) {
    unreachable!("the CPU has no tensor cores")
}

#[inline]
pub(crate) fn stage(_: impl Windows) -> (Lease, Option<Start>) {
    (Lease, None)
}

#[inline]
pub(crate) fn pipeline<W: Windows>(
    steps: Range<usize>,
    name: impl Fn(usize) -> W,
    mut work: impl FnMut(usize, &W::Staged),
) {
    steps.for_each(|step| work(step, &name(step).staged_at(None)));
}
