//! Kernels that call crates from crates.io, none of which knows of GPUs.
#![no_std]

#[cfg(feature = "slow")]
pub mod curves;
pub mod hashes;
pub mod uses;

/// Calls the macro `$each` with the name of every function in [`uses`].
#[macro_export]
macro_rules! with_all_uses {
    ($each:ident) => {
        $each! {
            libm_single libm_double glam_transforms complex_roots
            half_precision xoshiro_streams heapless_collections
            #[cfg(feature = "slow")] nalgebra_solves
        }
    };
}

macro_rules! kernels {
    ($($(#[$condition:meta])? $name:ident)*) => {$(
        $(#[$condition])?
        #[dcompute::kernel(block = 64)]
        pub fn $name(#[item] results: &mut uses::Results) {
            *results = uses::$name(dcompute::global_id().x as u32);
        }
    )*};
}
with_all_uses!(kernels);
