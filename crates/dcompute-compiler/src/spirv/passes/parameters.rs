//! Reads the kernel's parameters from the push constants, or from the buffer that those point to.

use crate::ir::{Builder, Value};
use crate::passes::entry::positions;
use crate::spirv::calls::{LOAD_PARAMETER, PUSH_CONSTANT};
use crate::{error::Result, job::Job};
use dcompute_abi::launch::PUSH_CONSTANT_BYTES;
use dcompute_manifest::{ParameterLayout, target::Target};

/// The integer of `words` 32-bit words at `offset` in the parameter block.
pub fn read(job: &Job, builder: &Builder, offset: u64, words: u64) -> Value {
    let join = |offset, words, word: &dyn Fn(u64) -> Value| {
        builder.join_words((0..words).map(|index| word(offset + 4 * index)), 32 * words as u32)
    };
    let read = |name, inputs: &[_]| builder.call_pure(name, builder.int(32), inputs);
    let pushed = |offset| read(PUSH_CONSTANT, &[builder.i32(offset / 4)]);
    // OpenCL has a later pass that finds each word.
    let is_opencl = matches!(job.target, Some(Target::OpenCl { .. }));
    if is_opencl || ParameterLayout::of(&job.signature.parameters).size <= PUSH_CONSTANT_BYTES {
        return join(offset, words, &pushed);
    }
    let block = join(0, 2, &pushed);
    join(offset, words, &|offset| {
        read(LOAD_PARAMETER, &[builder.add(block, offset), builder.i32(4)])
    })
}

/// Each parameter of the kernel function, with its offset in the block.
fn offsets(job: &Job) -> Vec<(usize, u64)> {
    let layout = ParameterLayout::of(&job.signature.parameters);
    let mut offsets = vec![(0, 0)];
    for ((position, parameter), offset) in positions(&job.signature.parameters).zip(layout.offsets)
    {
        offsets.extend(
            (0..parameter.field_count()).map(|part| (position + part, (offset + 8 * part) as u64)),
        );
    }
    offsets
}

/// Copies the header and by-value parameters to locals, since push constants have no address.
pub fn copy_values(job: &mut Job) -> Result<()> {
    let (kernel, builder) = (job.kernel(), Builder::at_start(job.kernel()));
    for (position, offset) in offsets(job) {
        let Some(ty) = kernel.by_value_type(position) else { continue };
        let (start, end) = (offset / 4 * 4, offset + job.module.size_of(ty));
        let align = 1 << (start | 4096).trailing_zeros();
        let copy =
            builder.alloca(builder.int(32).array((end - start).div_ceil(4))).with_align(align);
        for word in (start..end).step_by(4) {
            builder.store(read(job, &builder, word, 1), builder.offset(copy, word - start));
        }
        kernel.parameters()[position].replace_uses(builder.offset(copy, offset - start));
    }
    job.llvm("function(sroa,dce)")
}

/// Reads addresses and lengths. It comes after the memory pass, which looks at their attributes.
pub fn load_buffers(job: &mut Job) -> Result<()> {
    let (parameters, builder) = (job.kernel().parameters(), Builder::at_start(job.kernel()));
    for (position, offset) in offsets(job) {
        let parameter = parameters[position];
        if parameter.is_used() {
            parameter
                .replace_uses(builder.reinterpret(read(job, &builder, offset, 2), parameter.ty()));
        }
    }
    Ok(())
}
