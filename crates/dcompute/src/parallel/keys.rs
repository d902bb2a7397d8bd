//! What can be sorted by, and what can be added up.

use super::parts::Pair;
use crate::Number;
use bytemuck::AnyBitPattern;
use core::cmp::Reverse;

/// What items can be ordered by: an integer, a float, a `bool` or a `char`; a `Reverse` of a key; or a tuple of up
/// to four keys. Floats are ordered as by `total_cmp`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a key",
    note = "a key is an integer, a float, a `bool`, a `char`, a `Reverse` of a key, or a tuple of up to four keys"
)]
pub trait Key {
    /// An unsigned number that has the same order.
    #[doc(hidden)]
    type Bits: Bits;

    #[doc(hidden)]
    fn bits(self) -> Self::Bits;
}

pub trait Bits: AnyBitPattern + Ord {
    const BYTES: u32;

    /// Byte 0 is the least significant.
    fn byte(self, index: u32) -> usize;
    fn reversed(self) -> Self;
}

impl<High: Bits, Low: Bits> Bits for Pair<High, Low> {
    const BYTES: u32 = High::BYTES + Low::BYTES;

    #[inline]
    fn byte(self, index: u32) -> usize {
        index.checked_sub(Low::BYTES).map_or_else(|| self.1.byte(index), |index| self.0.byte(index))
    }

    #[inline]
    fn reversed(self) -> Self {
        Self(self.0.reversed(), self.1.reversed())
    }
}

macro_rules! keys {
    ($(impl[$($generics:tt)*] $Type:ty => $Bits:ty, |$key:pat_param| $bits:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Key for $Type {
            type Bits = $Bits;

            #[inline]
            fn bits(self) -> $Bits {
                let $key = self;
                $bits
            }
        }
    )*};
}

macro_rules! integers {
    ($($Unsigned:ty: $Signed:ty,)*) => {$(
        impl Bits for $Unsigned {
            const BYTES: u32 = Self::BITS / 8;

            #[inline]
            fn byte(self, index: u32) -> usize {
                self.wrapping_shr(8 * index) as u8 as usize
            }

            #[inline]
            fn reversed(self) -> Self {
                !self
            }
        }

        keys! {
            impl[] $Unsigned => $Unsigned, |key| key;
            impl[] $Signed => $Unsigned, |key| (key ^ <$Signed>::MIN).cast_unsigned();
        }
    )*};
}

integers!(u8: i8, u16: i16, u32: i32, u64: i64, u128: i128, usize: isize,);

keys! {
    impl[] bool => u8, |key| key.into();
    impl[] char => u32, |key| key.into();
    // A negative float has all its bits flipped, and any other its sign.
    impl[] f32 => u32, |key| key.to_bits() ^ ((key.to_bits().cast_signed() >> 31) | i32::MIN).cast_unsigned();
    impl[] f64 => u64, |key| key.to_bits() ^ ((key.to_bits().cast_signed() >> 63) | i64::MIN).cast_unsigned();
    impl[K: Key] Reverse<K> => K::Bits, |Reverse(key)| key.bits().reversed();
    impl[A: Key, B: Key] (A, B) => Pair<A::Bits, B::Bits>, |(a, b)| Pair(a.bits(), b.bits());
    impl[A: Key, B: Key, C: Key] (A, B, C) => <(A, (B, C)) as Key>::Bits, |(a, b, c)| (a, (b, c)).bits();
    impl[A: Key, B: Key, C: Key, D: Key] (A, B, C, D) => <(A, (B, C, D)) as Key>::Bits, |(a, b, c, d)| (a, (b, c, d)).bits();
}

#[cfg(feature = "half")]
keys! {
    impl[] half::f16 => u16, |key| key.to_bits() ^ ((key.to_bits().cast_signed() >> 15) | i16::MIN).cast_unsigned();
    impl[] half::bf16 => u16, |key| half::f16::from_bits(key.to_bits()).bits();
}

/// A [`Number`], or a reference to one.
#[diagnostic::on_unimplemented(
    message = "`sum` cannot add up `{Self}`",
    note = "it takes integers and floats; for another type, use `reduce`"
)]
pub trait Summand {
    /// The type of the sum.
    type Number: Number;

    #[doc(hidden)]
    fn number(self) -> Self::Number;
}

#[diagnostic::do_not_recommend]
impl<T: Number> Summand for T {
    type Number = T;

    #[inline]
    fn number(self) -> T {
        self
    }
}

macro_rules! references {
    ($($ty:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Summand for &$ty {
            type Number = $ty;

            #[inline]
            fn number(self) -> $ty {
                *self
            }
        }
    )*};
}

references!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64);
#[cfg(feature = "half")]
references!(half::f16 half::bf16);
