//! Has the runtime upload a kernel's constants, if the driver would not align one of them enough.

use crate::error::{Error, Result};
use crate::ir::{Builder, SHARED, Value};
use crate::job::Job;
use crate::passes::constant_data::{self, Rewriter};
use crate::passes::launch_header::field;
use dcompute_abi::launch::LaunchHeader;
use std::mem::offset_of;

/// The driver (580) ignores a variable's alignment beyond this.
const DRIVER_ALIGN: u64 = 256;

pub fn run(job: &mut Job) -> Result<()> {
    job.llvm("globaldce")?;
    let is_constant = |variable: &Value| variable.ty().address_space() != SHARED;
    let constants = || job.module.variables().into_iter().filter(is_constant);
    if constants().all(|constant| job.module.extent_of(constant).1 <= DRIVER_ALIGN) {
        return Ok(());
    }
    let offsets = &constant_data::lay_out(job)?;
    let (instructions, builder) = (job.kernel().instructions(), Builder::at_start(job.kernel()));
    let data = field(&builder, offset_of!(LaunchHeader, constants), 64);
    let mut rewriter = Rewriter { job, builder, data, offsets, known: Default::default() };
    rewriter
        .rewrite(&instructions, &|value| mentions(value, &|part| offsets.contains_key(&part)))?;
    job.llvm("globaldce")?;
    match job.module.variables().into_iter().find(is_constant) {
        Some(left) => Err(Error::Unsupported(format!("a use of `{}`", left.demangled_name()))),
        None => Ok(()),
    }
}

fn mentions(value: Value, is_wanted: &dyn Fn(Value) -> bool) -> bool {
    is_wanted(value)
        || value.is_constant_expression() && value.operands().any(|part| mentions(part, is_wanted))
}
