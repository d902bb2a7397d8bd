//! Has the runtime upload a kernel's constants, unless PTX can hold them well.
//!
//! PTX spells data in decimal, and each module would have its own copy. So a kernel that uses a table
//! takes all its constants from the crate's data. So does a kernel with a constant that the driver
//! would not align enough.

use crate::analysis::origins::{Origin, Origins};
use crate::error::{Error, Result};
use crate::ir::{Builder, GLOBAL, Op, SHARED, Type, Value};
use crate::job::Job;
use crate::passes::constant_data::{Constants, DataAccess, Rewriter};
use crate::passes::launch_header::field;
use dcompute_abi::launch::LaunchHeader;
use std::mem::offset_of;

/// The driver (580) ignores a variable's alignment beyond this.
const DRIVER_ALIGN: u64 = 256;

pub fn run(job: &mut Job) -> Result<()> {
    job.llvm("globaldce")?;
    let is_constant = |variable: &Value| variable.ty().address_space() != SHARED;
    let mut variables = job.module.variables().into_iter().filter(is_constant);
    let fits_driver = variables.all(|constant| job.module.extent_of(constant).1 <= DRIVER_ALIGN);
    let constants = match Constants::of(&job.module) {
        Ok(constants) if constants.has_table() => constants,
        // PTX can also spell some initialisers that uploaded data cannot.
        _ if fits_driver => return Ok(()),
        constants => constants?,
    };
    mark_invariant_loads(job);
    let placements = &constants.lay_out(job);
    let (instructions, builder) = (job.kernel().instructions(), Builder::at_start(job.kernel()));
    let root = field(&builder, offset_of!(LaunchHeader, constants), 64);
    let access = DataAccess { load, pointer };
    Rewriter { job, builder, root, placements, access, known: Default::default() }
        .rewrite(&instructions, &|value| mentions(value, &|part| placements.contains_key(&part)))?;
    job.llvm("globaldce")?;
    match job.module.variables().into_iter().find(is_constant) {
        Some(left) => Err(Error::Unsupported(format!("a use of `{}`", left.demangled_name()))),
        None => Ok(()),
    }
}

/// Keeps the loads of constants in the read-only cache (`ld.global.nc`). LLVM cannot tell that they
/// belong there once their addresses are computed.
fn mark_invariant_loads(job: &Job) {
    let origins = Origins::of(&job.module, job.kernel());
    let read_only = Origin { read_only: true, ..Origin::default() };
    for load in job.kernel().instructions().into_iter().filter(|load| load.is(Op::Load)) {
        if !load.is_atomic()
            && !load.is_volatile()
            && origins.of_pointer(load.operand(0)) == read_only
        {
            load.mark_invariant();
        }
    }
}

/// The cast tells LLVM that the pointer is to global memory.
fn pointer(builder: &Builder, address: Value, ty: Type) -> Value {
    builder.reinterpret(builder.reinterpret(address, builder.pointer(GLOBAL)), ty)
}

fn load(builder: &Builder, address: Value) -> Value {
    let load = builder.load(builder.int(64), builder.reinterpret(address, builder.pointer(GLOBAL)));
    load.mark_invariant();
    load
}

fn mentions(value: Value, is_wanted: &dyn Fn(Value) -> bool) -> bool {
    is_wanted(value)
        || value.is_compound_constant() && value.operands().any(|part| mentions(part, is_wanted))
}
