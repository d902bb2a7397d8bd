//! Programs that the fuzzer wrote. Those that are committed once failed.
#![no_std]

mod cooperation;
mod list;
pub mod support;

macro_rules! kernels {
    ($($name:ident)*) => {$(
        #[allow(unused, unused_comparisons, unreachable_patterns, clippy::all, reason = "random code")]
        #[allow(unconditional_panic, reason = "some programs index out of bounds on purpose")]
        mod $name;

        /// Runs the thread `only`, or all if there is no such thread.
        #[dcompute::kernel(block = support::THREADS)]
        pub fn $name(only: usize, input: &[u64], singles: &[f32], doubles: &[f64], global: &[support::Region]) {
            support::run(only, input, (singles, doubles), global, $name::main);
        }
    )*};
}

with_all_programs!(kernels);
