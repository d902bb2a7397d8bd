//! The dot product of four bytes.

use super::hardware;

/// `i8` or `u8`.
pub trait Byte: crate::sealed::Sealed + Copy {
    /// `i32` or `u32`.
    type Sum;

    #[doc(hidden)]
    fn dot(a: [Self; 4], b: [Self; 4], sum: Self::Sum) -> Self::Sum;
}

impl Byte for i8 {
    type Sum = i32;

    #[inline]
    fn dot(a: [i8; 4], b: [i8; 4], sum: i32) -> i32 {
        hardware::dot_signed(bytemuck::cast(a), bytemuck::cast(b), sum.cast_unsigned())
            .cast_signed()
    }
}

impl Byte for u8 {
    type Sum = u32;

    #[inline]
    fn dot(a: [u8; 4], b: [u8; 4], sum: u32) -> u32 {
        hardware::dot_unsigned(u32::from_le_bytes(a), u32::from_le_bytes(b), sum)
    }
}

/// `sum` plus the products of the elements of `a` and `b`, as CUDA's `__dp4a`. The sum wraps.
///
/// ```
/// assert_eq!(dcompute::math::dot4([1i8, -2, 3, -128], [5, 6, 7, -128], 100), 16_498);
/// ```
#[inline]
pub fn dot4<B: Byte>(a: [B; 4], b: [B; 4], sum: B::Sum) -> B::Sum {
    B::dot(a, b, sum)
}
