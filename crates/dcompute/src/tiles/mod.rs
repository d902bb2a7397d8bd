//! Tile kernels: matrix arithmetic that runs on tensor cores where there are any.
//!
//! A kernel with the option `tiles` is one logical thread for each tile of its output. It works on whole
//! [`Tile`]s, which the threads of a block hold together.
//!
//! ```
//! use dcompute::{prelude::*, tiles::*};
//!
//! /// `c = a × b`
//! #[kernel(tiles)]
//! pub fn multiply(a: Matrix<i8>, b: Matrix<i8>, mut c: TileMut<i32, 128, 128>) {
//!     let mut sum = Tile::splat(0);
//!     pipeline(
//!         0..a.columns().div_ceil(64),
//!         |k| (a.tile::<128, 64>(c.row(), k), b.tile::<64, 128>(k, c.column())),
//!         |_, (a, b)| sum = sum.mma(a, b),
//!     );
//!     c.store(sum);
//! }
//! ```

pub(crate) mod factor;
mod matrix;
pub(crate) mod placement;
pub(crate) mod region;
mod shapes;
pub(crate) mod staged;
pub(crate) mod tile;

pub use factor::Factor;
pub use matrix::{Matrix, TileMut, Window};
pub use staged::{Operand, Staged, StagedOperand, Transposed, Windows, pipeline};
pub use tile::{Column, Element, Row, Tile};
