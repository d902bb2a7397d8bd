//! Division, square roots and fused products that round correctly, for drivers that need not.

pub mod fused;
pub mod software;
