//! Parallel algorithms with closures: map, filter, reduce, scan, sort and count.
//!
//! A [`#[parallel]`](parallel) function returns a lazy *plan*: a source, adapters, and an ending. It becomes a
//! method of the host crate, which launches what the ending needs.
//!
//! ```
//! use dcompute::parallel::*;
//!
//! #[parallel]
//! pub fn sum_of_squares_above(values: &[f32], least: f32) -> impl Reduce<f32> {
//!     each(values).filter(move |value| **value > least).map(|value| value * value).sum()
//! }
//! ```
//!
//! No closure crosses from the host. Every thread calls the function to build the plan again, so its body should do
//! little else. A closure may be called more than once for an item, except in a plan that ends in `for_each`.

mod adapters;
mod endings;
mod folds;
mod histogram;
mod iterate;
mod keys;
mod lanes;
mod look_back;
mod maps;
mod parts;
#[doc(hidden)]
pub mod phases;
mod prefixes;
mod rows;
mod runs;
mod sort;
mod sort_tiles;
mod sources;

pub use crate::{Global, math::Float};
pub use dcompute_macros::parallel;
pub use endings::{Collect, ForEach, Histogram, Reduce, Scan, Sort};
pub use iterate::{Indexed, Iterate, Source};
pub use keys::{Key, Summand};
pub use sources::{Mut, each, indices};
