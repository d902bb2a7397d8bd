//! Makes each thread a subgroup of its own.
//!
//! OpenCL's sub-groups are optional, and their core operations are undefined once a lane has
//! returned or panicked. With one lane every operation has an exact answer that needs no other thread.

use crate::ir::{Builder, Test, Value};
use crate::passes::placeholders::*;
use crate::{error::Result, job::Job};

pub fn run(job: &mut Job) -> Result<()> {
    let block = job.signature.block;
    for call in job.kernel().instructions() {
        let Some(name) = call.called_name() else { continue };
        let b = &Builder::before(call);
        let result = match &*name {
            CONVERGE | SUBGROUP_BARRIER => {
                call.erase();
                continue;
            }
            SUBGROUP_SIZE => b.i32(1),
            LANE => b.i32(0),
            SUBGROUP_COUNT => threads_per_block(b, block),
            SUBGROUP_ID => local_index(b, block),
            SHUFFLE => call.operand(0),
            BALLOT if call.operand(0).as_integer() == Some(0) => {
                b.resize(b.compare(Test::Ne, call.operand(1), 0), 32)
            }
            BALLOT => b.i32(0),
            _ => continue,
        };
        call.replace_and_erase(result);
    }
    Ok(())
}

fn local_index(b: &Builder, block: Option<[u32; 3]>) -> Value {
    (0..3).rev().fold(b.i32(0), |outer, axis| {
        b.add(b.mul(outer, block_size(b, block, axis)), local_id(b, block, axis))
    })
}
