//! Each way to multiply, on seeded random sizes, strides and offsets.

use crate::setup;
use bytemuck::Pod;
use fastrand::Rng;
use gpu::runtime::{Matrix, MatrixMut, Result};
use products::{TRANSPOSED, bf16, f16};

trait Number: Pod + PartialEq + std::fmt::Debug {
    /// What lies between the elements of a matrix, and would spoil any sum that took it in.
    const POISON: Self;
    /// How far apart the numbers of this type are, beside their size, or zero for an integer.
    const EPSILON: f64;

    fn random(random: &mut Rng) -> Self;
    fn exact(self) -> f64;
}

macro_rules! numbers {
    ($($ty:ty: $poison:expr, $epsilon:expr, $random:expr;)*) => {$(
        impl Number for $ty {
            const POISON: Self = $poison;
            const EPSILON: f64 = $epsilon;

            fn random(random: &mut Rng) -> Self {
                $random(random)
            }

            fn exact(self) -> f64 {
                self.into()
            }
        }
    )*};
}

numbers! {
    i8: i8::MAX, 0.0, |random: &mut Rng| random.i8(..);
    i32: i32::MAX, 0.0, |random: &mut Rng| random.i16(..).into();
    f32: 1e30, f32::EPSILON as f64, |random: &mut Rng| random.f32() * 2.0 - 1.0;
    f16: f16::NAN, 0.0, |random| f16::from_f32(f32::random(random));
    bf16: bf16::NAN, 0.0, |random| bf16::from_f32(f32::random(random));
}

/// Random matrices among poison.
struct Scattered<T> {
    values: Vec<T>,
    first: usize,
    sizes: [usize; 3],
    strides: [usize; 3],
}

impl<T: Number> Scattered<T> {
    fn new(sizes @ [_, rows, columns]: [usize; 3], is_aligned: bool, random: &mut Rng) -> Self {
        let (first, mut strides) = match is_aligned {
            true => (16 * random.usize(..2), [0, columns.next_multiple_of(16).max(1), 1]),
            false => {
                let (gap, step) = (random.usize(1..4), random.usize(1..3));
                (
                    random.usize(..5),
                    if random.bool() {
                        [0, columns * step + gap, step]
                    } else {
                        [0, step, rows * step + gap]
                    },
                )
            }
        };
        strides[0] = (rows * strides[1] + columns * strides[2] + 1)
            .next_multiple_of(if is_aligned { 16 } else { 1 });
        let mut all = Self {
            values: vec![T::POISON; first + sizes[0] * strides[0] + 16],
            first,
            sizes,
            strides,
        };
        for index in Vec::from_iter(all.positions().map(|position| all.index(position))) {
            all.values[index] = T::random(random);
        }
        all
    }

    fn positions(&self) -> impl Iterator<Item = [usize; 3]> + use<T> {
        let [batches, rows, columns] = self.sizes;
        (0..batches * rows * columns)
            .map(move |index| [index / columns / rows, index / columns % rows, index % columns])
    }

    fn index(&self, position: [usize; 3]) -> usize {
        self.first + (0..3).map(|axis| position[axis] * self.strides[axis]).sum::<usize>()
    }

    fn at(&self, [batch, row, column]: [usize; 3], is_transposed: bool) -> T {
        self.values
            [self.index(if is_transposed { [batch, column, row] } else { [batch, row, column] })]
    }
}

/// `tile` has the rows, the columns and the depth of the kernel's tiles.
fn check<F: Number, Sum: Number>(
    float: &str,
    tile: [usize; 3],
    [left_is_transposed, right_is_transposed]: [bool; 2],
    launch: impl Fn(&gpu::Products, Matrix<F>, Matrix<F>, MatrixMut<Sum>) -> Result<()>,
) -> Result<()> {
    let ((device, kernels), mut random) =
        (setup()?, Rng::with_seed(tile.iter().sum::<usize>() as u64));
    for round in 0..if cfg!(feature = "slow") { 12 } else { 8 } {
        // The first rounds have whole tiles and fill every stage of a pipeline, and the next have an empty side.
        let [m, n, k] = match round {
            0 => [tile[0], tile[1], 5 * tile[2]],
            1 => [tile[0] + 3, tile[1] + 17, 2 * tile[2] + 9],
            2 => [5, 7, 0],
            3 => [0, 3, 3],
            _ => [0, 1, 2].map(|axis| random.usize(1..=tile[axis] * [2, 2, 3][axis])),
        };
        let batches = if m * n * k < 1 << 20 { random.usize(1..3) } else { 1 };
        let mut is_aligned = || round < 2 || random.bool();
        let is_aligned = [is_aligned(), is_aligned(), is_aligned()];
        let sizes = if left_is_transposed { [batches, k, m] } else { [batches, m, k] };
        let a = Scattered::<F>::new(sizes, is_aligned[0], &mut random);
        let sizes = if right_is_transposed { [batches, n, k] } else { [batches, k, n] };
        let b = Scattered::<F>::new(sizes, is_aligned[1], &mut random);
        let mut c = Scattered::<Sum>::new([batches, m, n], is_aligned[2], &mut random);

        let (left, right, mut sums) =
            (device.upload(&a.values)?, device.upload(&b.values)?, device.upload(&c.values)?);
        launch(
            &kernels,
            left.slice(a.first..).strided(a.sizes, a.strides)?,
            right.slice(b.first..).strided(b.sizes, b.strides)?,
            sums.slice_mut(c.first..).strided_mut(c.sizes, c.strides)?,
        )?;
        let found = sums.to_vec()?;
        for position @ [batch, row, column] in c.positions() {
            let index = c.index(position);
            let factors = |deep| {
                [
                    a.at([batch, row, deep], left_is_transposed),
                    b.at([batch, deep, column], right_is_transposed),
                ]
                .map(F::exact)
            };
            let (mut exact, mut magnitude) =
                (c.values[index].exact(), c.values[index].exact().abs());
            let mut in_order = exact as f32;
            for [x, y] in (0..k).map(factors) {
                (exact, magnitude, in_order) =
                    (exact + x * y, magnitude + (x * y).abs(), in_order + x as f32 * y as f32);
            }
            // These are the bounds of docs/tiles.md.
            let rounding =
                if float == "fast" && F::EPSILON > 0.0 { 2f64.powi(-10) * 1.001 } else { 0.0 };
            let (expected, bound) = match (float, F::EPSILON > 0.0) {
                ("strict", true) => (in_order.into(), 0.0),
                _ => (exact, (2.0 * (k + 1) as f64 * Sum::EPSILON + rounding) * magnitude),
            };
            let got = found[index].exact();
            assert!(
                (got - expected).abs() <= bound,
                "{got} for {expected} at {position:?} of {m} × {n} × {k}, in round {round}"
            );
            c.values[index] = found[index];
        }
        assert!(found == c.values, "round {round} has written outside the matrix");
    }
    Ok(())
}

macro_rules! tests {
    ($([$($slow:ident)?] $name:ident: $F:ty, $float:literal, $M:literal, $N:literal, $K:literal, $left:ident, $right:literal;)*) => {$(
        $(#[cfg(feature = "slow")] #[doc = stringify!($slow)])?
        #[test]
        fn $name() -> Result<()> {
            check::<$F, _>($float, [$M, $N, $K], [products::$left == TRANSPOSED, $right], |kernels, a, b, c| kernels.$name(a, b, c))
        }
    )*};
}

products::with_products!(tests);
