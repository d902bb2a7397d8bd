//! Printing from a kernel.

/// Prints a line to the host's standard output, with Rust's formatting.
///
/// The line appears at the host's next wait for the device. Lines are never mixed, but those of
/// different threads come in any order. Up to 1 MiB is kept between two waits; the host reports how
/// many lines were lost past that.
///
/// On a GPU each argument is formatted twice, the first time to measure the line.
///
/// ```
/// use dcompute::prelude::*;
///
/// #[kernel(block = 1)]
/// pub fn greet(value: f32) {
///     dcompute::println!("thread {} got {value:.2}", global_id().x);
/// }
/// ```
#[macro_export]
macro_rules! println {
    () => {
        $crate::println!("")
    };
    ($($arguments:tt)+) => {
        $crate::__private::print_line(::core::format_args!($($arguments)+))
    };
}
