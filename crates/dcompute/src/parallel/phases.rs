//! What the kernels that `#[parallel]` writes call. `dcompute-abi/src/parallel.rs` says how the host launches them.

use super::{Mut, Reduce};
use crate::{Constant, Global};
use bytemuck::AnyBitPattern;
pub use dcompute_abi::parallel::{Method, Output, Phase, Recipe};

/// The last parameters of each such kernel.
#[derive(Clone, Copy)]
pub struct Work<'a, T> {
    pub output: Global<'a, T>,
    /// What a sort's pass before has written.
    pub input: &'a [T],
    pub scratch: Global<'a, u64>,
    /// The number of blocks that share the items.
    pub blocks: u32,
    /// The number of a sort's pass. In a map on the CPU, how many items a block takes at a time.
    pub step: u32,
}

#[diagnostic::on_unimplemented(
    message = "a `#[parallel]` function must return a plan with an ending",
    note = "end it in `collect`, `for_each`, `sum`, `reduce` or the like"
)]
pub trait Plan {
    const RECIPE: Recipe;
    /// Whether what it combines is small enough.
    const FITS: bool = true;
    /// The option `min_blocks` of phase 2, or 0. Left alone, `ptxas` gives some kernels so many registers that too few
    /// blocks hide their waits.
    const MIN_BLOCKS: u32 = 0;
}

/// A plan that writes its output itself.
pub trait Fill<T>: Plan {
    /// # Safety
    /// Each thread of a launch may call it once, with the same `work`.
    unsafe fn run<const PHASE: u32>(self, work: Work<T>);
}

/// Takes a closure that would build the plan, and never calls it.
pub const fn recipe<P: Plan>(_: &impl Fn() -> P) -> Recipe {
    P::RECIPE
}

/// Takes the same closure.
pub const fn fits<P: Plan>(_: &impl Fn() -> P) -> bool {
    P::FITS
}

/// Takes the same closure.
pub const fn min_blocks<P: Plan>(phase: u32, _: &impl Fn() -> P) -> u32 {
    if phase == 2 { P::MIN_BLOCKS } else { 0 }
}

/// Stands for an argument in such a closure.
pub fn unknown<T>() -> T {
    unreachable!()
}

/// Stores the value of a reduction, if `stored` makes anything of it, and notes whether it has.
#[inline]
pub fn reduce<const PHASE: u32, T, Stored: AnyBitPattern>(
    plan: impl Reduce<T>,
    work: Work<Stored>,
    stored: impl Fn(T) -> Option<Stored>,
) {
    if let Some(value) = plan.run::<PHASE>(work).map(stored) {
        work.scratch.store(0, value.is_some().into());
        value.into_iter().for_each(|value| work.output.store(0, value));
    }
}

#[diagnostic::on_unimplemented(
    message = "the first parameter of a `#[parallel]` function cannot be `{Self}`",
    label = "this must give the number of items",
    note = "put a slice first, or that number as a `usize`"
)]
pub trait Extent {}

#[diagnostic::do_not_recommend]
impl Extent for usize {}
#[diagnostic::do_not_recommend]
impl<T> Extent for &[T] {}
#[diagnostic::do_not_recommend]
impl<T> Extent for Mut<'_, T> {}
#[diagnostic::do_not_recommend]
impl<T> Extent for Global<'_, T> {}
#[diagnostic::do_not_recommend]
impl<T> Extent for Constant<'_, T> {}

pub const fn is_extent<T: Extent>() {}

/// Implemented by the hidden type that has the name of a `#[parallel(generic)]` function. It names the kernels.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a `#[parallel(generic)]` function")]
pub trait Generic {
    type Parts;
    type Total;
    type Items;

    /// Compiles only if the first parameter is an [`Extent`].
    fn check();
}
