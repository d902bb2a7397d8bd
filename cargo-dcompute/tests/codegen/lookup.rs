//! A panic is a write to the record: no trap, no call and no text.

use dcompute::prelude::*;

// RUSTC: panic_bounds_check

// PTX-NOT: {{trap|call|^\.global}}
// PTX: atom{{.*}}.cas.b32
// PTX-NOT: {{trap|call}}

// SPIRV: OpAtomicCompareExchange
#[kernel]
pub fn lookup(table: &[u32], #[item] value: &mut u32) {
    *value = table[*value as usize];
}
