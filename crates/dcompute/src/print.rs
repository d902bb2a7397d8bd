//! Printing from a kernel.

/// Prints a line to the host's standard output, with Rust's formatting.
///
/// The line appears at the host's next wait for the device. Lines are never mixed, but those of
/// different threads come in any order. Up to 1 MiB is kept between two waits; the host reports how
/// many lines were lost past that.
///
/// A GPU sends numbers, `bool`s, `char`s and strings as they are, for the host to format. Any other
/// argument is formatted on the GPU, twice, which takes much code and makes the kernel slow to compile.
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
        $crate::__private::print_line!($crate, $($arguments)+)
    };
}
