//! Makes each thread a subgroup of its own.
//!
//! OpenCL's sub-groups are optional, and their core operations are undefined once a lane has
//! returned or panicked. With one lane every operation has an exact answer that needs no other thread.

use crate::intrinsic::Native;
use crate::ir::{Builder, Test, Value};
use crate::passes::intrinsics::{block_size, local_id, threads_per_block};
use crate::{error::Result, job::Job};

pub fn run(job: &mut Job) -> Result<()> {
    let block = job.signature.block;
    for call in job.kernel().instructions() {
        let Some(intrinsic) = call.intrinsic() else { continue };
        let b = &Builder::before(call);
        let result = match intrinsic {
            Native::Converge | Native::SubgroupBarrier => {
                call.erase();
                continue;
            }
            Native::SubgroupSize => b.i32(1),
            Native::Lane | Native::HasWarps => b.i32(0),
            Native::SubgroupCount => threads_per_block(b, block),
            Native::SubgroupId => local_index(b, block),
            Native::Shuffle => call.operand(0),
            Native::Ballot if call.operand(0).as_integer() == Some(0) => {
                b.resize(b.compare(Test::Ne, call.operand(1), 0), 32)
            }
            Native::Ballot => b.i32(0),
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
