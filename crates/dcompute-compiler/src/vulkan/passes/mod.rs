//! Passes from LLVM IR to the LLVM IR that the emitter takes.

mod addresses;
pub mod barriers;
pub mod composites;
pub mod copies;
pub mod division;
pub mod floats;
pub mod halves;
pub mod idioms;
pub mod images;
pub mod integers;
pub mod intrinsics;
mod limbs;
pub mod lockstep;
pub mod memory;
pub mod narrow_atomics;
pub mod parameters;
pub mod poison;
pub mod reducible;
pub mod strides;
pub mod vectors;
