//! Copies and fills memory 16 bytes at a time where it can. LLVM's own loops move single bytes.

use crate::ir::Op;
use crate::passes::{alignment, copies};
use crate::{error::Result, job::Job};

pub fn run(job: &mut Job) -> Result<()> {
    for local in job.kernel().instructions().into_iter().filter(|it| it.is(Op::Alloca)) {
        if job.module.extent_of(local).0 >= alignment::WIDEST {
            local.with_align(local.align().max(alignment::WIDEST));
        }
    }
    alignment::run(job)?;
    copies::expand_all(job, alignment::WIDEST)
}
