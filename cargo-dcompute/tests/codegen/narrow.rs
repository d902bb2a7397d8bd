//! A module asks only for what its kernel uses.

use dcompute::prelude::*;

// SPIRV-NOT: {{Float64|16Bit|Int64Atomics}}
// SPIRV: OpCapability StorageBuffer8BitAccess
// SPIRV-NOT: {{Float64|16Bit|Int64Atomics}}
#[kernel]
pub fn narrow(#[item] byte: &mut u8) {
    *byte ^= 1;
}
