//! Moves a kernel's shared arrays into dynamic shared memory, if they take more than CUDA allows a module
//! to declare. They lie at its start, before the launch-sized arrays.

use crate::ir::{SHARED, Value};
use crate::passes::{entry::LAUNCH_SHARED, limits};
use crate::{error::Result, job::Job};
use dcompute_abi::launch::{SHARED_GRANULE, STATIC_SHARED_BYTES};

pub fn run(job: &mut Job) -> Result<()> {
    job.llvm("globaldce")?;
    let module = &job.module;
    if limits::shared_bytes(module) <= STATIC_SHARED_BYTES as u64 {
        return Ok(());
    }
    let is_shared = |array: &Value| array.ty().address_space() == SHARED;
    let mut arrays = Vec::from_iter(module.variables().into_iter().filter(is_shared));
    let launch_sized = module.variable(LAUNCH_SHARED);
    arrays.sort_by_key(|&array| {
        (Some(array) == launch_sized, std::cmp::Reverse(module.extent_of(array).1))
    });
    let (constants, granule) = (module.constants(), SHARED_GRANULE as u64);
    let all = module.declare_variable(c"__dcompute_all_shared", constants.int(8).array(0), SHARED);
    all.with_align(module.extent_of(arrays[0]).1.max(granule));
    let mut end = 0u64;
    for array in arrays {
        let (size, align) = module.extent_of(array);
        let start = end.next_multiple_of(align);
        array.replace_uses(constants.offset(all, start));
        array.erase_global();
        end = start + size;
    }
    job.dynamic_shared_bytes = end.next_multiple_of(granule);
    Ok(())
}
