//! The passes that only Vulkan needs.

pub mod division;
pub mod floats;
pub mod idioms;
pub mod lockstep;
pub mod sequential_fences;
pub mod strides;
pub mod vectors;
pub mod wide_stores;
