//! Adds what a tile kernel needs around its uses of TMA, the copy engine of `sm_90`.
//!
//! The library's pipelines (`dcompute/src/platform/gpu/tiles/tma.rs`) rely on three things:
//!
//! - A parameter after the kernel's own has a tensor map for each matrix that is only read.
//! - The mbarriers are set up before the first pipeline begins.
//! - A block that leaves in the middle of a pipeline, as at a panic, waits for the copies under way. They would
//!   otherwise land in the shared memory of a later block.

use crate::intrinsic::{Native, Tiles};
use crate::ir::{Builder, GENERIC, Op, Value};
use crate::passes::entry::add_value_parameter;
use crate::passes::intrinsics::{local_id, threads_per_block};
use crate::passes::tiles::staging::SIGNALS;
use crate::{error::Result, job::Job};
use dcompute_abi::launch::MAX_PARAMETER_BYTES;
use dcompute_abi::tiles::{LAYOUT_NAME, StageSignals, TensorMap};
use dcompute_manifest::ParameterLayout;
use std::mem::offset_of;

pub fn run(job: &mut Job) -> Result<()> {
    let has_stages = |&signals: &Value| job.module.extent_of(signals).0 > 0;
    if let Some(signals) = job.module.variable(SIGNALS).filter(has_stages) {
        set_up_and_drain(job, signals);
    }
    let calls = job.module.calls_to(Tiles::TensorMaps);
    if !calls.is_empty() {
        let maps = add_parameter(job);
        calls.into_iter().for_each(|call| call.replace_and_erase(maps));
    }
    Ok(())
}

/// Gives the parameter's address. Matrices whose maps do not fit among the parameters get none.
fn add_parameter(job: &mut Job) -> Value {
    let parameters = &job.signature.parameters;
    let used = ParameterLayout::of(parameters).size.next_multiple_of(align_of::<TensorMap>());
    let is_input = |&index: &usize| {
        parameters[index].name.ends_with(LAYOUT_NAME) && parameters[index + 1].tile.is_none()
    };
    let room = (MAX_PARAMETER_BYTES - used) / size_of::<TensorMap>();
    job.tensor_maps = (0..parameters.len()).filter(is_input).take(room).collect();
    if job.tensor_maps.is_empty() {
        return job.module.constants().pointer(GENERIC).zero();
    }
    let bytes = job.tensor_maps.len() * size_of::<TensorMap>();
    let position = add_value_parameter(job, bytes, align_of::<TensorMap>());
    // If LLVM saw the address in use, it might copy the parameter to local memory, which TMA cannot read.
    let name = format!("{}_param_{position}", job.signature.entry_name());
    let text = format!("mov.b64 $0, {name}; cvta.param.u64 $0, $0;");
    let b = Builder::before(job.kernel().entry_block().after_locals());
    b.reinterpret(b.assembly(&text, "=l", b.int(64), &[]), b.pointer(GENERIC))
}

fn set_up_and_drain(job: &Job, signals: Value) {
    const FILLED: usize = offset_of!(StageSignals, filled);
    const EMPTIED: usize = offset_of!(StageSignals, emptied);
    const PARITY: usize = offset_of!(StageSignals, last_parity);
    let (bytes, block) = (job.module.extent_of(signals).0, job.signature.block);
    // Thread 0 runs `body` for each stage, with the address of its signals in `at`. `$3` is the number of warps.
    // A label that is used before its place needs a name that no kernel can have.
    let for_each_stage = |b: &Builder, body: &str| {
        let text = format!(
            "{{ .reg .pred p; .reg .u32 at, parity; setp.ne.u32 p, $0, 0; @p bra $$END; mov.u32 at, $1;\n\
             NEXT: {body}\n\
             add.u32 at, at, {}; setp.ne.u32 p, at, $2; @p bra NEXT; $$END: }}",
            size_of::<StageSignals>()
        );
        let (start, warps) =
            (b.resize(b.bits_of(signals), 32), b.lshr(threads_per_block(b, block), 5));
        let operands = [local_id(b, block, 0), start, b.add(start, bytes), warps];
        b.volatile_assembly(&text, "r,r,r,r", b.void(), &operands);
    };
    // A wait for the parity 1 passes at once on a new mbarrier.
    let b = Builder::before(job.kernel().entry_block().after_locals());
    let set_up = format!(
        "mbarrier.init.shared::cta.b64 [at+{FILLED}], 1; mbarrier.init.shared::cta.b64 [at+{EMPTIED}], $3; \
         st.shared.u32 [at+{PARITY}], 1;"
    );
    for_each_stage(&b, &set_up);
    b.volatile_assembly("fence.proxy.async.shared::cta;", "", b.void(), &[]);
    b.call_intrinsic(Native::Barrier, &[]);
    let drain = format!(
        "ld.shared.u32 parity, [at+{PARITY}]; \
         AGAIN: mbarrier.try_wait.parity.shared::cta.b64 p, [at+{FILLED}], parity; @!p bra AGAIN;"
    );
    for exit in job.kernel().instructions().into_iter().filter(|it| it.is(Op::Return)) {
        for_each_stage(&Builder::before(exit), &drain);
    }
}
