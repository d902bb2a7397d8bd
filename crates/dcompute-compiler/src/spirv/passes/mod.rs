//! Passes from LLVM IR to the LLVM IR that an emitter of SPIR-V takes.

mod addresses;
pub mod barriers;
pub mod composites;
pub mod dots;
pub mod exact_floats;
pub mod fuse;
pub mod halves;
pub mod images;
pub mod integers;
pub mod intrinsics;
mod limbs;
pub mod memory;
pub mod narrow_atomics;
pub mod parameters;
pub mod poison;
pub mod reducible;

use crate::{error::Result, job::Job};

/// No scalar of SPIR-V has more than 8 bytes.
pub fn expand_copies(job: &mut Job) -> Result<()> {
    crate::passes::copies::expand_all(job, 8)
}

pub fn scalarize(job: &mut Job) -> Result<()> {
    job.llvm("function(lower-switch,scalarizer<load-store>)")
}
