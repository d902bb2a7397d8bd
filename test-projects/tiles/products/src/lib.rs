//! Tile kernels for each way to multiply, and for each other operation.
#![no_std]

pub mod operations;
pub mod pipelines;
#[cfg(feature = "timed")]
pub mod timed;
#[cfg(feature = "slow")]
pub mod unusual;

pub use dcompute::{bf16, f16};
use dcompute::{prelude::*, tiles::*};

/// How the left factor reaches `mma`.
pub const STAGED: u8 = 0;
pub const TRANSPOSED: u8 = 1;
pub const IN_REGISTERS: u8 = 2;

/// `c += a × b`. A factor that is transposed in the kernel is passed as its transpose.
pub fn add_product<
    F: Factor,
    const M: usize,
    const N: usize,
    const K: usize,
    const LEFT: u8,
    const IS_RIGHT_TRANSPOSED: bool,
>(
    a: Matrix<F>,
    b: Matrix<F>,
    mut c: TileMut<F::Sum, M, N>,
) {
    let (a, b, mut sum, row, column) =
        (a.batch(c.batch()), b.batch(c.batch()), c.load(), c.row(), c.column());
    let steps = 0..if LEFT == TRANSPOSED { a.rows() } else { a.columns() }.div_ceil(K);
    macro_rules! with_right {
        ($right:expr, $factor:expr) => {
            if const { LEFT == STAGED } {
                pipeline(
                    steps,
                    |k| (a.tile::<M, K>(row, k), $right(k)),
                    |_, (a, b)| sum = sum.mma(a, $factor(b)),
                );
            } else if const { LEFT == TRANSPOSED } {
                pipeline(
                    steps,
                    |k| (a.tile::<K, M>(k, row), $right(k)),
                    |_, (a, b)| sum = sum.mma(a.t(), $factor(b)),
                );
            } else {
                pipeline(steps, $right, |k, b| {
                    sum = sum.mma(a.tile::<M, K>(row, k).load(), $factor(b))
                });
            }
        };
    }
    if IS_RIGHT_TRANSPOSED {
        with_right!(|k| b.tile::<N, K>(column, k), Staged::t)
    } else {
        with_right!(|k| b.tile::<K, N>(k, column), core::convert::identity)
    }
    c.store(sum);
}

/// Calls the macro `$reader` with each kernel of [`add_product`]: its name, its type, its float mode, and the rest
/// of its generic arguments.
#[macro_export]
macro_rules! with_products {
    ($reader:ident) => {
        $reader! {
            [] narrow_f16: f16, "strict", 64, 32, 32, STAGED, false;
            [] turned_bf16: bf16, "strict", 64, 16, 16, TRANSPOSED, true;
            [] short_i8: i8, "strict", 16, 32, 32, IN_REGISTERS, false;
            [] exact_f32: f32, "strict", 32, 16, 16, STAGED, true;
            [slow] wide_bf16: bf16, "strict", 128, 256, 64, STAGED, false;
            [slow] wide_turned_f16: f16, "strict", 128, 256, 64, TRANSPOSED, true;
            [slow] two_stage_f16: f16, "strict", 128, 256, 128, STAGED, false;
            [slow] three_stage_bf16: bf16, "strict", 128, 128, 128, STAGED, true;
            [slow] tall_f16: f16, "contract", 256, 64, 32, TRANSPOSED, false;
            [slow] deep_f16: f16, "strict", 64, 128, 256, IN_REGISTERS, false;
            [slow] odd_f16: f16, "strict", 192, 48, 48, IN_REGISTERS, true;
            [slow] odd_turned_f16: f16, "strict", 64, 96, 80, TRANSPOSED, false;
            [slow] uneven_f16: f16, "strict", 80, 192, 16, STAGED, false;
            [slow] short_f16: f16, "strict", 32, 64, 64, IN_REGISTERS, false;
            [slow] roomless_f16: f16, "strict", 64, 256, 512, STAGED, false;
            [slow] tallest_f16: f16, "strict", 512, 16, 32, STAGED, true;
            [slow] plain_i8: i8, "strict", 128, 64, 128, STAGED, true;
            [slow] narrow_i8: i8, "strict", 64, 48, 96, STAGED, true;
            [slow] turned_i8: i8, "strict", 48, 16, 64, TRANSPOSED, false;
            [slow] shallow_i8: i8, "strict", 16, 16, 48, STAGED, false;
            [slow] fast_f32: f32, "fast", 64, 64, 32, STAGED, false;
            [slow] turned_fast_f32: f32, "fast", 32, 48, 16, TRANSPOSED, true;
            [slow] held_fast_f32: f32, "fast", 128, 32, 32, IN_REGISTERS, false;
        }
    };
}

macro_rules! kernels {
    ($([$($slow:ident)?] $name:ident: $F:ty, $float:literal, $M:literal, $N:literal, $K:literal, $left:ident, $right:literal;)*) => {$(
        $(#[cfg(feature = "slow")] #[doc = stringify!($slow)])?
        #[kernel(tiles, float = $float)]
        pub fn $name(a: Matrix<$F>, b: Matrix<$F>, c: TileMut<<$F as Factor>::Sum, $M, $N>) {
            add_product::<$F, $M, $N, $K, $left, $right>(a, b, c);
        }
    )*};
}

with_products!(kernels);
