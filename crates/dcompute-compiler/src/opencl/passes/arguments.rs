//! Takes each word of the parameter block from the entry point's argument that holds it, or else
//! from the buffer that holds a long block.

use crate::error::{Error, Result};
use crate::ir::Builder;
use crate::job::Job;
use crate::spirv::calls::{Action, PUSH_CONSTANT, Place};
use dcompute_manifest::opencl::{Argument, MAX_ARGUMENTS, arguments};

/// `(position: i32) -> i64`: the bits of an argument that is a number or a global pointer.
pub const ARGUMENT: &str = "cl.argument";

pub fn run(job: &mut Job) -> Result<()> {
    let arguments = arguments(&job.signature.parameters);
    if arguments.len() > MAX_ARGUMENTS {
        return Err(Error::Limit {
            problem: format!(
                "its buffers and images make {} arguments on OpenCL, and the limit is {MAX_ARGUMENTS}",
                arguments.len()
            ),
            help: "join several buffers into one",
        });
    }
    for call in job.module.calls_of(PUSH_CONSTANT) {
        let b = Builder::before(call);
        let read = |wanted: Argument| {
            let position = arguments.iter().position(|&argument| argument == wanted)?;
            Some(b.call_pure(ARGUMENT, b.int(64), &[b.i32(position as u64)]))
        };
        let direct = |index: u64| {
            let offset = index as usize / 2 * 8;
            let pair = read(Argument::Address(offset))
                .or_else(|| read(Argument::Value { offset, size: 8 }))?;
            Some(b.field(pair, index as u32 % 2 * 32, 32))
        };
        let loaded = || {
            let address = b.add(read(Argument::Block)?, b.shl(b.resize(call.operand(0), 64), 2));
            let place = Place::Global { address, align: 4, read_only: true };
            Some(place.access(&b, Action::Load, 32, &[]))
        };
        let word = call.operand(0).as_integer().and_then(direct).or_else(loaded);
        call.replace_and_erase(
            word.ok_or_else(|| Error::Bug(format!("no argument has `{call}`")))?,
        );
    }
    Ok(())
}
