//! Every operation and cast on every type of number, with each result fed to several *users*.
//!
//! A driver that gets an operation wrong often does so only beside one kind of user, such as a widening
//! or a comparison. So there is a kernel for each type and user, in which no result has another use.
#![no_std]

mod floats;
mod integers;

use core::fmt::Debug;
use dcompute::prelude::*;

/// No type has more operations.
pub const MAX_OPERATIONS: usize = 80;

/// The inputs of one thread. Integer operations convert the floats, and float operations the integer.
#[derive(Clone, Copy, Debug)]
pub struct Case<'a, T> {
    pub pair: &'a [T; 2],
    pub single: f32,
    pub double: f64,
    pub integer: u128,
}

pub trait Number: bytemuck::Pod + Debug + PartialEq {
    /// The source text of each operation.
    const OPERATIONS: &[&str];

    /// Calls `each` with the index and the result of every operation.
    fn operate(case: Case<Self>, each: impl FnMut(usize, Self));

    fn apply<const USER: usize>(self, other: Self) -> u64;

    /// Zero, if it is a float that is subnormal as an `f32`, or may have been before it was rounded.
    fn flushed(self) -> Self {
        self
    }
}

/// Implements [`Number`]. Each operation reads `a` anew, so that two share no intermediate result.
macro_rules! number {
    ($ty:ty, |$a:ident, $b:ident, $case:ident| [$($operation:expr,)*], |$x:ident, $y:ident| [$($user:expr,)*] $($rest:tt)*) => {
        #[allow(unused_variables, unused_assignments, clippy::all, reason = "one text serves all types")]
        impl crate::Number for $ty {
            const OPERATIONS: &[&str] = &[$(stringify!($operation)),*];

            #[inline]
            fn operate($case: crate::Case<Self>, mut each: impl FnMut(usize, Self)) {
                let (mut index, $b) = (0, $case.pair[1]);
                $(
                    // SAFETY: it is a reference.
                    let $a = unsafe { core::ptr::read_volatile(&$case.pair[0]) };
                    each(index, ($operation) as Self);
                    index += 1;
                )*
            }

            #[inline(always)]
            fn apply<const USER: usize>(self, $y: Self) -> u64 {
                let (mut index, $x) = (0, self);
                $(
                    if index == USER {
                        return ($user) as u64;
                    }
                    index += 1;
                )*
                unreachable!("each type has every user")
            }

            $($rest)*
        }
    };
}
use number;

/// Calls the macro `$each` with each type, and the users in the order in which [`Number::apply`] has them.
#[macro_export]
macro_rules! with_all_kernels {
    ($each:ident) => {
        $crate::with_all_kernels!($each: i16);
        #[cfg(feature = "slow")]
        $crate::with_all_kernels!($each: u8 i8 u16 u32 i32 u64 i64 u128 i128 f32 f64);
    };
    ($each:ident: $($ty:ident)*) => {$(
        $each!($ty: widen 0, recast 1, compare 2, minimum 3, divide 4, shift 5, multiply 6, to_float 7);
    )*};
}

pub fn results<T: Number, const USER: usize>(case: Case<T>, out: &mut [u64; MAX_OPERATIONS]) {
    T::operate(
        case,
        #[inline(always)]
        |index, result| out[index] = result.apply::<USER>(case.pair[1]),
    );
}

#[kernel(generic)]
pub fn sweep<T: Number, const USER: usize>(
    #[item] pair: &[T; 2],
    #[item] single: &f32,
    #[item] double: &f64,
    #[item] integer: &u128,
    #[item] out: &mut [u64; MAX_OPERATIONS],
) {
    results::<T, USER>(Case { pair, single: *single, double: *double, integer: *integer }, out);
}

macro_rules! kernels {
    ($ty:ident: $($user:ident $index:literal),*) => {
        pastey::paste! { $(dcompute::instantiate!([<$ty _ $user>] = sweep::<$ty, $index>);)* }
    };
}
with_all_kernels!(kernels);
