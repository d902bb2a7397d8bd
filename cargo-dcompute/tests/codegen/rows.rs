//! In the specialised module, the checks are gone and arrays move 16 bytes at a time, through iterators too.

use dcompute::prelude::*;

// PTX: .minnctapersm 3
// PTX: atom{{.*}}.cas.b32

// SPECIALIZED-NOT: {{atom|ld.global.nc.b32}}
// SPECIALIZED: ld.global.nc.{{v4.b32|v2.b64}}
// SPECIALIZED-NOT: {{atom|ld.global.nc.b32}}
#[kernel(min_blocks = 3)]
pub fn rows(table: &[[f32; 8]], out: Global<f32>) {
    out.store(global_index(), table.iter().map(|row| row.iter().sum::<f32>()).product());
}
