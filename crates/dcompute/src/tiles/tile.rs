//! A value that a whole block holds in its registers.

use super::shapes::{check_tile, require};
use super::{Factor, Operand, StagedOperand};
use crate::block::Value;
use crate::platform::tiles::{self as platform, Elements};
use core::marker::PhantomData;

/// What a tile can hold: any plain value.
pub trait Element: Copy + Sync + 'static {}

impl<T: Copy + Sync + 'static> Element for T {}

/// `R` rows of `C` elements. Each side is 1, or a multiple of 16 up to 512. With the rows rounded up to a multiple of
/// 64, there are at most 32,768 elements.
///
/// On a GPU the threads of a block each hold a part, and run a closure for their own elements. So a closure must be
/// `Sync`, cannot work on tiles itself, and may run more than once for an element.
#[derive(Clone, Copy)]
pub struct Tile<T: Element, const R: usize, const C: usize> {
    pub(crate) elements: Elements<T, R, C>,
    /// It is not `Sync`, so that no closure of an operation can capture it.
    held_by_the_block: PhantomData<*const ()>,
}

/// One value for each row of a tile.
pub type Column<T, const R: usize> = Tile<T, R, 1>;

/// One value for each column of a tile.
pub type Row<T, const C: usize> = Tile<T, 1, C>;

/// Combines the 16 values that are left of a row once those 16 columns apart are combined. The order suits
/// NVIDIA's layout, in which a thread has the columns that differ in bits 0 and 3.
#[inline]
pub(crate) fn combine_sixteen<T: Copy>(value: impl Fn(u32) -> T, combine: impl Fn(T, T) -> T) -> T {
    let mut tree = [value(0); 31];
    for leaf in 1..16 {
        tree[leaf as usize] = value(leaf & 1 | (leaf & 2) << 2 | leaf >> 1 & 6);
    }
    for node in 0..15 {
        tree[16 + node] = combine(tree[2 * node], tree[2 * node + 1]);
    }
    tree[30]
}

impl<T: Element, const R: usize, const C: usize> Tile<T, R, C> {
    #[inline(always)]
    pub(super) fn of(elements: Elements<T, R, C>) -> Self {
        Self { elements, held_by_the_block: PhantomData }
    }

    /// The tile that has `element(row, column)` at each position.
    #[inline]
    pub fn from_fn(element: impl Fn(usize, usize) -> T + Sync) -> Self {
        check_tile::<R, C>();
        Self::of(Elements::build(|at| element(at.row as usize, at.column as usize)))
    }

    /// The tile that has `value` everywhere.
    #[inline]
    pub fn splat(value: T) -> Self {
        check_tile::<R, C>();
        Self::of(Elements::build(|_| value))
    }

    /// Applies `change` to each element.
    #[inline]
    pub fn map<U: Element>(self, change: impl Fn(T) -> U + Sync) -> Tile<U, R, C> {
        Tile::of(Elements::build(|at| change(self.elements.at(at))))
    }

    /// Applies `change` to each element's row and column within the tile, and to the element.
    #[inline]
    pub fn map_at<U: Element>(self, change: impl Fn(usize, usize, T) -> U + Sync) -> Tile<U, R, C> {
        Tile::of(Elements::build(|at| {
            change(at.row as usize, at.column as usize, self.elements.at(at))
        }))
    }

    /// Combines each element with the one at its position in `other`. That has the same shape, or is a
    /// [`Column`], which is repeated.
    #[inline]
    pub fn zip<U: Element, V: Element, const D: usize>(
        self,
        other: Tile<U, R, D>,
        combine: impl Fn(T, U) -> V + Sync,
    ) -> Tile<V, R, C> {
        require!(D == C || D == 1, "`zip` takes a tile of the same shape, or a column");
        Tile::of(Elements::build(|at| combine(self.elements.at(at), other.elements.at(at))))
    }

    /// Combines each element with the one in its column of `row`.
    #[inline]
    pub fn zip_row<U: Element, V: Element>(
        self,
        row: Row<U, C>,
        combine: impl Fn(T, U) -> V + Sync,
    ) -> Tile<V, R, C> {
        Tile::of(Elements::build(|at| combine(self.elements.at(at), row.elements.at(at))))
    }

    /// Combines the elements of each row. `combine` must be associative and commutative. The order is the same on
    /// every back end, and so are sums of floats.
    #[inline]
    pub fn reduce_rows<Kind>(self, combine: impl Fn(T, T) -> T + Sync) -> Column<T, R>
    where
        T: Value<Kind>,
    {
        require!(size_of::<T>() <= 32, "`reduce_rows` takes elements of at most 32 bytes");
        match C {
            1 => Tile::of(Elements::build(|at| self.elements.at(at))),
            _ => Tile::of(self.elements.reduce_rows(combine)),
        }
    }

    /// `self + a × b`. Each side must be a multiple of 16.
    ///
    /// Tensor cores add in an order of their own, and may truncate, so float results differ among devices
    /// in their last bits. Factors of `f32` go to tensor cores only with `float = "fast"`, which rounds them to tf32.
    #[inline]
    pub fn mma<F: Factor<Sum = T>, const K: usize>(
        mut self,
        a: impl Operand<F, R, K>,
        b: impl StagedOperand<F, K, C>,
    ) -> Self {
        require!(R > 1 && C > 1 && K > 1, "each side of a product must be a multiple of 16");
        platform::add_product(&mut self.elements, &a, &b);
        self
    }
}
