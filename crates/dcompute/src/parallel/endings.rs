//! What a `#[parallel]` function returns. The trait that it names decides what the host's method gives.

use super::phases::{Fill, Plan, Work};

/// A plan for one value, which the host's method returns. It ends in `reduce`, `sum`, `count`, `any`, `all`,
/// `position`, `min_by_key` or `max_by_key`.
#[diagnostic::on_unimplemented(message = "this plan does not end in a reduction to `{T}`")]
pub trait Reduce<T>: Plan {
    /// Runs a phase. The last gives the value to one thread.
    #[doc(hidden)]
    fn run<const PHASE: u32>(self, work: Work<impl Sized>) -> Option<T>;
}

/// A plan for a new buffer. It ends in `collect` or `reduce_runs`.
#[diagnostic::on_unimplemented(
    message = "this plan does not end in a `collect` or a `reduce_runs` of `{T}`"
)]
pub trait Collect<T>: Fill<T> {}

/// A plan for a new buffer. It ends in `inclusive_scan` or `exclusive_scan`.
#[diagnostic::on_unimplemented(message = "this plan does not end in a scan of `{T}`")]
pub trait Scan<T>: Fill<T> {}

/// A plan for a new buffer. It ends in `sorted_by_key`.
#[diagnostic::on_unimplemented(message = "this plan does not end in a `sorted_by_key` of `{T}`")]
pub trait Sort<T>: Fill<T> {}

/// A plan for a new buffer of `usize` counts. It ends in `histogram`.
#[diagnostic::on_unimplemented(message = "this plan does not end in `histogram`")]
pub trait Histogram: Fill<usize> {}

/// A plan that gives nothing. It ends in `for_each`.
#[diagnostic::on_unimplemented(message = "this plan does not end in `for_each`")]
pub trait ForEach: Fill<u8> {}
