//! The parameters of a tile kernel.

use super::placement::{Placement, TensorCopy};
use super::region::Region;
use super::shapes::{check_sides, check_tile, require};
use super::{Element, Factor, Staged, Tile, Windows};
use crate::cells::checked_range;
use crate::parameter::{Arguments, Buffered, Parameter, kind};
use crate::platform::tiles::{self as platform, Elements};
use bytemuck::AnyBitPattern;
use core::{marker::PhantomData, mem::transmute, ops::RangeBounds};
use dcompute_abi::record::{Form, ParameterKind, ParameterRecord};
use dcompute_abi::tiles::{LAYOUT_NAME, LayoutWords, MatrixLayout};

/// A matrix that no thread writes, or a batch of such matrices. The host passes `buffer.matrix(rows, columns)?`
/// or the like. A kernel of threads may take one too, and read it with [`Self::get`].
#[derive(Clone, Copy)]
pub struct Matrix<'a, T> {
    start: *const T,
    layout: MatrixLayout,
    placement: Placement,
    elements: PhantomData<&'a [T]>,
}

// SAFETY: it is a shared reference to its elements.
unsafe impl<T: Sync> Sync for Matrix<'_, T> {}

impl<'a, T: AnyBitPattern> Matrix<'a, T> {
    /// The number of matrices.
    #[inline]
    pub fn batches(self) -> usize {
        self.layout.sizes[0] as usize
    }

    /// The rows of each.
    #[inline]
    pub fn rows(self) -> usize {
        self.layout.sizes[1] as usize
    }

    /// The columns of each.
    #[inline]
    pub fn columns(self) -> usize {
        self.layout.sizes[2] as usize
    }

    #[inline]
    fn along(self, axis: usize, range: core::ops::Range<usize>) -> Self {
        let placement = self.placement.part(&self.layout, axis, &range);
        let (layout, offset) = self.layout.part(axis, range);
        Self { start: self.start.wrapping_add(offset), layout, placement, ..self }
    }

    /// One matrix of the batch. Panics if `index` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn batch(self, index: usize) -> Self {
        let count = self.batches();
        assert!(index < count, "there is no matrix {index} in a batch of {count}");
        self.along(0, index..index + 1)
    }

    /// Some rows and columns of each matrix. Panics if a range is out of bounds.
    #[inline]
    #[track_caller]
    pub fn part(self, rows: impl RangeBounds<usize>, columns: impl RangeBounds<usize>) -> Self {
        self.along(1, checked_range(rows, self.rows()))
            .along(2, checked_range(columns, self.columns()))
    }

    /// An element of the first matrix, or zero if it has none there.
    #[inline]
    pub fn get(self, row: usize, column: usize) -> T {
        self.tile::<1, 1>(row, column).region.get(0, 0)
    }

    /// Names a tile of the first matrix, and reads nothing. `row` and `column` count tiles of that size.
    /// What lies outside the matrix is zero.
    #[inline]
    pub fn tile<const R: usize, const C: usize>(
        self,
        row: usize,
        column: usize,
    ) -> Window<'a, T, R, C> {
        check_sides::<R, C>();
        // SAFETY: the host has checked the layout against its buffer.
        let region = unsafe { Region::of_tile::<R, C>(self.start, &self.layout, row, column) };
        let tensor_copy = self.placement.copy_of::<T, R, C>(&self.layout, &region, [row, column]);
        Window { region, tensor_copy, elements: PhantomData }
    }
}

/// The place of a tile in a [`Matrix`].
#[derive(Clone, Copy)]
pub struct Window<'a, T, const R: usize, const C: usize> {
    pub(super) region: Region<T>,
    pub(super) tensor_copy: TensorCopy,
    elements: PhantomData<&'a [T]>,
}

impl<'a, T: AnyBitPattern, const R: usize, const C: usize> Window<'a, T, R, C> {
    /// Reads it into registers.
    #[inline]
    pub fn load(self) -> Tile<T, R, C>
    where
        T: Element,
    {
        check_tile::<R, C>();
        Tile::of(Elements::load(&self.region))
    }

    /// Makes it a factor for [`Tile::mma`]. Where shared memory has room, it is read into that now.
    #[inline]
    pub fn stage(self) -> Staged<'a, T, R, C>
    where
        T: Factor,
    {
        let lease = platform::stage(self);
        Staged { _lease: Some(lease.0), ..self.staged_at(lease.1) }
    }
}

/// This block's own tile of an output, as `#[item] &mut T` is a thread's own element.
///
/// The host passes `buffer.matrix_mut(rows, columns)?` or the like, and the launch has a block for each tile of that.
pub struct TileMut<'a, T, const R: usize, const C: usize> {
    region: Region<T>,
    /// The batch, the row and the column.
    position: [u32; 3],
    elements: PhantomData<&'a mut [T]>,
}

// SAFETY: a shared reference to it only reads.
unsafe impl<T: Sync, const R: usize, const C: usize> Sync for TileMut<'_, T, R, C> {}

impl<T: AnyBitPattern + Element, const R: usize, const C: usize> TileMut<'_, T, R, C> {
    /// Which matrix of the batch it lies in.
    #[inline]
    pub fn batch(&self) -> usize {
        self.position[0] as usize
    }

    /// How many tiles lie above it.
    #[inline]
    pub fn row(&self) -> usize {
        self.position[1] as usize
    }

    /// How many tiles lie to its left.
    #[inline]
    pub fn column(&self) -> usize {
        self.position[2] as usize
    }

    /// What it holds now. What lies outside the matrix is zero.
    #[inline]
    pub fn load(&self) -> Tile<T, R, C> {
        // Several threads hold each element of such a tile, and one could read what another has just stored.
        require!(R > 1 && C > 1, "a `TileMut` of one row or one column can only be stored to");
        check_tile::<R, C>();
        Tile::of(Elements::load(&self.region))
    }

    /// Overwrites it. What lies outside the matrix is dropped.
    #[inline]
    pub fn store(&mut self, tile: Tile<T, R, C>) {
        // SAFETY: the host has checked that no two positions share an element, and no other block has this tile.
        unsafe { tile.elements.store(&self.region) }
    }
}

impl<T> Buffered for Matrix<'_, T> {
    type Element = T;
}

impl<T, const R: usize, const C: usize> Buffered for TileMut<'_, T, R, C> {
    type Element = T;
}

const LAYOUT: ParameterRecord =
    ParameterRecord::of_leaf::<LayoutWords>(ParameterKind::Value).named(LAYOUT_NAME);

// SAFETY: the record lists the layout and then the buffer, in the order in which `take` reads them.
#[diagnostic::do_not_recommend]
unsafe impl<'a, T: AnyBitPattern> Parameter<'a, kind::Global> for Matrix<'a, T> {
    type Host = T;
    const RECORD: ParameterRecord = ParameterRecord::of_parts(
        Form::Matrix,
        &[LAYOUT, ParameterRecord::of_leaf::<T>(ParameterKind::Slice)],
    );

    #[inline]
    unsafe fn take(arguments: &mut Arguments<'a>) -> Self {
        // SAFETY: the caller promises both arguments.
        unsafe {
            let layout = transmute::<LayoutWords, MatrixLayout>(
                arguments.take().pointer.cast::<LayoutWords>().read(),
            );
            let start = arguments.take().pointer.cast();
            Self { start, layout, placement: Placement::default(), elements: PhantomData }
        }
    }
}

// SAFETY: the record has the parts of a `Matrix`, with a buffer that is written.
#[diagnostic::do_not_recommend]
unsafe impl<'a, T: AnyBitPattern, const R: usize, const C: usize> Parameter<'a, kind::Global>
    for TileMut<'a, T, R, C>
{
    type Host = T;
    const RECORD: ParameterRecord = ParameterRecord::of_parts(
        Form::Matrix,
        &[
            LAYOUT,
            ParameterRecord {
                tile: [R as u32, C as u32],
                ..ParameterRecord::of_leaf::<T>(ParameterKind::Global)
            },
        ],
    );

    #[inline]
    unsafe fn take(arguments: &mut Arguments<'a>) -> Self {
        // SAFETY: the caller's promise.
        let all: Matrix<T> = unsafe { Parameter::<kind::Global>::take(arguments) };
        let position @ [batch, row, column] =
            all.layout.tile_position([R as u32, C as u32], platform::block());
        let own = all
            .along(0, batch as usize..batch as usize + 1)
            .tile::<R, C>(row as usize, column as usize);
        Self { region: own.region, position, elements: PhantomData }
    }
}
