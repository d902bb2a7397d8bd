//! Passes that bring loops into the forms that a GPU runs fastest.

pub mod chunks;
pub mod hints;
pub mod inclusive;
pub mod lagging;
pub mod latches;
pub mod unroll;

use crate::analysis::{graph::Graph, loops::Loops};
use crate::{error::Result, job::Job};

/// The kernel's loops after `preparation`, unless it has none or is too large to spend time on.
pub fn find(job: &Job, preparation: &str) -> Result<Option<Loops>> {
    if Graph::of(job.kernel()).latches().is_empty() || job.is_huge() {
        return Ok(None);
    }
    job.llvm(&format!("function({preparation})"))?;
    Ok(Loops::of(job.kernel()))
}
