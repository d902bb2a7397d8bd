//! Hints to the compiler. They never change a result, and the CPU back end ignores them.

/// Asks for `COPIES` copies of the body of the innermost loop around the call, as CUDA's
/// `#pragma unroll` does. 1 keeps the loop as it is.
///
/// ```
/// # let (values, mut sum) = ([1.0; 64], 0.0);
/// for value in values {
///     dcompute::hint::unroll::<8>();
///     sum += value;
/// }
/// ```
#[inline(always)]
pub fn unroll<const COPIES: u32>() {
    const { assert!(COPIES >= 1 && COPIES <= 1024, "a loop can have from 1 to 1024 copies of its body") };
    crate::platform::unroll(COPIES);
}

/// Asks to replace the innermost loop around the call by one copy of its body for each iteration. It has
/// no effect unless their number is constant.
#[inline(always)]
pub fn unroll_fully() {
    crate::platform::unroll(0);
}
