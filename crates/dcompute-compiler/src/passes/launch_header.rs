//! Reads the extent, the first block and the address of the report from the launch header.

use super::intrinsics::axis;
use crate::intrinsic::{Native, Portable};
use crate::ir::{Builder, GLOBAL, Value};
use crate::{error::Result, job::Job};
use dcompute_abi::launch::LaunchHeader;
use std::mem::offset_of;

/// Loads an integer from the header of the kernel that `builder` is in.
pub fn field(builder: &Builder, offset: usize, bits: u32) -> Value {
    let header = builder.block().function().parameters()[0];
    builder.load(builder.int(bits), builder.offset(header, offset as u64))
}

/// A 64-bit zero that no compiler can know. Nor can it relate two with different `number`s.
pub fn opaque_zero(builder: &Builder, number: u64) -> Value {
    // The address is aligned. Its low bits alone would tell a compiler that the other bits are zero.
    let address = field(builder, offset_of!(LaunchHeader, report), 64);
    builder.mul(builder.and(address, 3), builder.xor(address, number))
}

pub fn run(job: &mut Job) -> Result<()> {
    for call in job.module.calls_to(Portable::Extent) {
        let builder = Builder::before(call);
        let extent = match axis(call) {
            0 => field(&builder, offset_of!(LaunchHeader, extent_x), 64),
            axis => field(&builder, offset_of!(LaunchHeader, extent_yz) + 4 * (axis - 1), 32),
        };
        call.replace_and_erase(builder.resize(extent, 64));
    }
    for call in job.module.calls_to(Portable::Report) {
        let builder = Builder::before(call);
        let address = field(&builder, offset_of!(LaunchHeader, report), 64);
        let report = builder.reinterpret(address, builder.pointer(GLOBAL));
        call.replace_and_erase(builder.reinterpret(report, call.ty()));
    }
    for call in job.module.calls_to(Native::BlockId) {
        let builder = Builder::before(call);
        let first = field(&builder, offset_of!(LaunchHeader, first_block) + 4 * axis(call), 32);
        call.replace_and_erase(builder.add(builder.copy(call), first));
    }
    Ok(())
}
