//! The factors of a product, and the loop that fetches them ahead.

use super::{Factor, Tile, Window, placement::TensorCopy, region::Region, shapes::require};
use crate::platform::tiles::{self as platform, Elements, Lease, PrefetchedTile};
use crate::sealed::Sealed;
use core::{marker::PhantomData, ops::Range};
use dcompute_abi::tiles::{STAGE_ALIGN, TensorMap};

/// A tile that is ready to be multiplied. It cannot be written, so it may lie in shared memory in whatever layout
/// the device wants, or stay in its matrix where shared memory is short.
pub struct Staged<'a, F, const R: usize, const C: usize> {
    pub(super) source: Source<F>,
    pub(super) _lease: Option<Lease>,
    pub(super) elements: PhantomData<&'a [F]>,
}

/// Where the elements of a staged tile are.
#[derive(Clone, Copy)]
pub struct Source<F> {
    pub region: Region<F>,
    /// Their copy in shared memory, if there is one.
    pub copy: Option<private::Start>,
    /// What follows it in its pipeline, if products load that ahead.
    pub successor: Option<Successor<F>>,
}

/// The tile of a pipeline's next step.
#[derive(Clone, Copy)]
pub struct Successor<F> {
    pub region: Region<F>,
    /// It belongs to this thread, and lasts as long as the pipeline.
    pub prefetched: *mut PrefetchedTile,
}

/// A staged tile of `C` rows and `R` columns, with the two exchanged.
#[derive(Clone, Copy)]
pub struct Transposed<'s, F, const R: usize, const C: usize>(&'s Staged<'s, F, C, R>);

impl<F, const R: usize, const C: usize> Staged<'_, F, R, C> {
    /// Its transpose, which costs nothing.
    #[inline]
    pub fn t(&self) -> Transposed<'_, F, C, R> {
        Transposed(self)
    }
}

/// Which type an [`Operand`] is.
#[derive(Clone, Copy)]
pub enum Form {
    Tile,
    Staged,
    Transposed,
}

/// The elements of an [`Operand`].
pub enum Parts<'a, F, const R: usize, const C: usize> {
    InRegisters(&'a Elements<F, R, C>),
    /// As they are stored, so not transposed.
    InMemory(&'a Source<F>),
}

/// The left factor of [`Tile::mma`]: a [`Tile`], or a [`StagedOperand`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the left factor of this product",
    note = "it must be a `Tile`, a `&Staged` or a `staged.t()`, with as many rows as the sum, and as many columns as the right factor has rows"
)]
pub trait Operand<F, const R: usize, const C: usize>: Sealed {
    #[doc(hidden)]
    const FORM: Form;
    #[doc(hidden)]
    fn parts(&self) -> Parts<'_, F, R, C>;
}

/// The right factor of [`Tile::mma`]: a reference to a [`Staged`] tile, or its transpose.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the right factor of this product",
    note = "it must be a `&Staged` or a `staged.t()`, with as many columns as the sum, and with the type of the left factor and as many rows as that has columns"
)]
pub trait StagedOperand<F, const R: usize, const C: usize>: Operand<F, R, C> {}

impl<F: Factor, const R: usize, const C: usize> Sealed for Tile<F, R, C> {}
impl<F, const R: usize, const C: usize> Sealed for &Staged<'_, F, R, C> {}
impl<F, const R: usize, const C: usize> Sealed for Transposed<'_, F, R, C> {}

impl<F: Factor, const R: usize, const C: usize> Operand<F, R, C> for Tile<F, R, C> {
    const FORM: Form = Form::Tile;

    #[inline(always)]
    fn parts(&self) -> Parts<'_, F, R, C> {
        Parts::InRegisters(&self.elements)
    }
}

impl<F, const R: usize, const C: usize> Operand<F, R, C> for &Staged<'_, F, R, C> {
    const FORM: Form = Form::Staged;

    #[inline(always)]
    fn parts(&self) -> Parts<'_, F, R, C> {
        Parts::InMemory(&self.source)
    }
}

impl<F, const R: usize, const C: usize> Operand<F, R, C> for Transposed<'_, F, R, C> {
    const FORM: Form = Form::Transposed;

    #[inline(always)]
    fn parts(&self) -> Parts<'_, F, R, C> {
        Parts::InMemory(&self.0.source)
    }
}

impl<F, const R: usize, const C: usize> StagedOperand<F, R, C> for &Staged<'_, F, R, C> {}
impl<F, const R: usize, const C: usize> StagedOperand<F, R, C> for Transposed<'_, F, R, C> {}

/// What a step of a [`pipeline`] stages: a [`Window`], or a tuple of up to four.
#[diagnostic::on_unimplemented(
    message = "a pipeline cannot stage `{Self}`",
    note = "its first closure returns `matrix.tile::<R, C>(row, column)` of `f16`, `bf16`, `f32` or `i8`, or a tuple of up to four of those"
)]
pub trait Windows: Copy + private::Sealed {
    /// A [`Staged`] tile for each.
    type Staged;

    /// The shared memory that their copies take.
    #[doc(hidden)]
    const BYTES: usize;
    /// Whether each is made of whole boxes of a [`TensorMap`].
    #[doc(hidden)]
    const FIT_BOXES: bool;
    /// Calls `visit` for each, in the order in which their copies lie.
    #[doc(hidden)]
    fn for_each_tensor_copy(&self, visit: &mut impl FnMut(TensorCopy));
    /// Whether this target multiplies all of them straight from such copies.
    #[doc(hidden)]
    fn gain_from_copies() -> bool;
    /// Begins to copy them.
    ///
    /// # Safety
    /// `start` must be `BYTES` of shared memory that no thread is reading, and the whole block must make this call.
    #[doc(hidden)]
    unsafe fn copy_to(self, start: *mut u8, unrolling: private::Unrolling);
    /// `start` is where they have been copied to, if they have.
    #[doc(hidden)]
    fn staged_at(self, start: Option<private::Start>) -> Self::Staged;
    /// Makes these the successors of `staged`. `prefetches` has one element for each.
    #[doc(hidden)]
    fn succeed(self, staged: &mut Self::Staged, prefetches: private::Prefetches);
}

pub(crate) mod private {
    pub trait Sealed {}

    /// The first of the records in which a pipeline keeps what is loaded ahead. Only this crate can make one.
    #[derive(Clone, Copy)]
    pub struct Prefetches(pub(crate) *mut super::PrefetchedTile);

    /// How a copy by the block's threads is compiled.
    #[derive(Clone, Copy)]
    pub enum Unrolling {
        /// A tile that lies wholly in its matrix is copied without a loop. That holds addresses in registers.
        Whole,
        /// For a copy that seldom runs.
        None,
    }

    /// Shared memory that holds finished copies. Only this crate can make one.
    #[derive(Clone, Copy)]
    #[cfg_attr(not(target_arch = "nvptx64"), expect(dead_code, reason = "the CPU copies no tiles"))]
    pub struct Start {
        pub(crate) pointer: *mut u8,
        pub(crate) is_filled_by_tma: bool,
    }
}

impl<F, const R: usize, const C: usize> private::Sealed for Window<'_, F, R, C> {}

impl<'a, F: Factor, const R: usize, const C: usize> Windows for Window<'a, F, R, C> {
    type Staged = Staged<'a, F, R, C>;
    const BYTES: usize = (R * C * size_of::<F>()).next_multiple_of(STAGE_ALIGN);
    const FIT_BOXES: bool = R.is_multiple_of(TensorMap::BOX_ROWS as usize)
        && (C * size_of::<F>()).is_multiple_of(TensorMap::BOX_BYTES as usize);

    #[inline(always)]
    fn for_each_tensor_copy(&self, visit: &mut impl FnMut(TensorCopy)) {
        visit(self.tensor_copy);
    }

    #[inline(always)]
    fn gain_from_copies() -> bool {
        platform::has_tensor_cores::<F>()
    }

    #[inline]
    unsafe fn copy_to(self, start: *mut u8, unrolling: private::Unrolling) {
        // SAFETY: the caller's promise.
        unsafe { platform::copy::<F, R, C>(&self.region, start, unrolling) }
    }

    #[inline(always)]
    fn staged_at(self, start: Option<private::Start>) -> Self::Staged {
        require!(R > 1 && C > 1, "each side of a staged tile must be a multiple of 16");
        let source = Source { region: self.region, copy: start, successor: None };
        Staged { source, _lease: None, elements: PhantomData }
    }

    #[inline(always)]
    fn succeed(self, staged: &mut Self::Staged, prefetches: private::Prefetches) {
        staged.source.successor = Some(Successor { region: self.region, prefetched: prefetches.0 });
    }
}

macro_rules! tuples {
    ($(($($W:ident $field:tt),*))*) => {$(
        impl<$($W: Windows),*> private::Sealed for ($($W,)*) {}

        #[expect(unused_assignments, reason = "nothing lies after the last one")]
        impl<$($W: Windows),*> Windows for ($($W,)*) {
            type Staged = ($($W::Staged,)*);
            const BYTES: usize = 0 $(+ $W::BYTES)*;
            const FIT_BOXES: bool = true $(& $W::FIT_BOXES)*;

            #[inline(always)]
            fn for_each_tensor_copy(&self, visit: &mut impl FnMut(TensorCopy)) {
                $(self.$field.for_each_tensor_copy(visit);)*
            }

            #[inline(always)]
            fn gain_from_copies() -> bool {
                true $(& $W::gain_from_copies())*
            }

            #[inline]
            unsafe fn copy_to(self, mut start: *mut u8, unrolling: private::Unrolling) {$(
                // SAFETY: the caller's promise. Each has its own part of the memory.
                unsafe { self.$field.copy_to(start, unrolling) };
                start = start.wrapping_add($W::BYTES);
            )*}

            #[inline(always)]
            fn staged_at(self, mut start: Option<private::Start>) -> Self::Staged {
                ($({
                    let own = self.$field.staged_at(start);
                    start = start.map(|start| private::Start { pointer: start.pointer.wrapping_add($W::BYTES), ..start });
                    own
                },)*)
            }

            #[inline(always)]
            fn succeed(self, staged: &mut Self::Staged, prefetches: private::Prefetches) {
                $(self.$field.succeed(&mut staged.$field, private::Prefetches(prefetches.0.wrapping_add($field)));)*
            }
        }
    )*};
}

tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));

/// Calls `work` for each of `steps`, with the tiles that `name` names for that step.
///
/// A GPU copies the tiles of later steps while it works. So it calls `name` up to three steps ahead, and more than
/// once for a step.
#[inline]
pub fn pipeline<W: Windows>(
    steps: Range<usize>,
    name: impl Fn(usize) -> W,
    work: impl FnMut(usize, &W::Staged),
) {
    platform::pipeline(steps, name, work);
}
