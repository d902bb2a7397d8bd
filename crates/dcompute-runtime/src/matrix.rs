//! A buffer's elements as matrices, for tile kernels.

use crate::{Error, Result, Slice};
use dcompute_abi::tiles::MatrixLayout;
use std::ops::RangeBounds;
use std::{fmt, marker::PhantomData};

/// A matrix in a buffer, or a batch of matrices of one size. A kernel's `Matrix` takes it.
pub struct Matrix<'a, T> {
    pub(crate) slice: &'a Slice<T>,
    /// The index of its first element.
    pub(crate) offset: usize,
    pub(crate) layout: MatrixLayout,
}

/// A [`Matrix`] for a kernel to write, in which no two positions share an element. A kernel's `TileMut` takes it.
pub struct MatrixMut<'a, T>(Matrix<'a, T>, PhantomData<&'a mut Slice<T>>);

impl<T> Slice<T> {
    /// Its first elements, as a matrix whose rows follow each other. It is an error if there are too few.
    pub fn matrix(&self, rows: usize, columns: usize) -> Result<Matrix<'_, T>> {
        self.matrices(1, rows, columns)
    }

    /// Its first elements, as `batches` such matrices that follow each other.
    pub fn matrices(&self, batches: usize, rows: usize, columns: usize) -> Result<Matrix<'_, T>> {
        self.strided([batches, rows, columns], [rows.saturating_mul(columns), columns, 1])
    }

    /// Matrices in which the element at `[batch, row, column]` has the sum of the products of those numbers with
    /// `strides` as its index. A stride of zero repeats the elements. Each size must be below 2^32.
    ///
    /// ```
    /// # use dcompute_runtime::{Backend, Device};
    /// # let device = Device::new(Backend::Cpu)?;
    /// // Each of 10 rows holds the values of 12 heads, 64 for each.
    /// let values = device.zeros::<f32>(10 * 768)?;
    /// assert_eq!(values.strided([12, 10, 64], [64, 768, 1])?.sizes(), [12, 10, 64]);
    /// assert!(values.strided([13, 10, 64], [64, 768, 1]).is_err());
    /// # Ok::<(), dcompute_runtime::Error>(())
    /// ```
    pub fn strided(&self, sizes: [usize; 3], strides: [usize; 3]) -> Result<Matrix<'_, T>> {
        let refuse = |problem: String| {
            Err(Error::invalid(format!("{} {problem}", describe(sizes, strides))))
        };
        if sizes.iter().any(|&size| size > u32::MAX as usize) {
            return refuse("cannot be passed, as each size must be below 2^32".into());
        }
        // The stride of an axis of one position means nothing. Such a row is one whose elements follow each other.
        let strides = [0, 1, 2]
            .map(|axis| if sizes[axis] > 1 { strides[axis] as u64 } else { u64::from(axis == 2) });
        let layout = MatrixLayout { strides, sizes: sizes.map(|size| size as u32), tensor_map: 0 };
        match span(&layout) {
            needed if needed > self.len() as u128 => {
                refuse(format!("would take {needed} elements, but the buffer has {}", self.len()))
            }
            _ => Ok(Matrix { slice: self, offset: 0, layout }),
        }
    }

    /// As [`Self::matrix`], for a kernel to write.
    pub fn matrix_mut(&mut self, rows: usize, columns: usize) -> Result<MatrixMut<'_, T>> {
        self.matrices_mut(1, rows, columns)
    }

    /// As [`Self::matrices`], for a kernel to write.
    pub fn matrices_mut(
        &mut self,
        batches: usize,
        rows: usize,
        columns: usize,
    ) -> Result<MatrixMut<'_, T>> {
        Ok(MatrixMut(self.matrices(batches, rows, columns)?, PhantomData))
    }

    /// As [`Self::strided`], for a kernel to write. Each stride must pass all that the smaller strides reach.
    pub fn strided_mut(
        &mut self,
        sizes: [usize; 3],
        strides: [usize; 3],
    ) -> Result<MatrixMut<'_, T>> {
        let (matrix, mut axes, mut reach) = (self.strided(sizes, strides)?, [0, 1, 2], 0);
        axes.sort_by_key(|&axis| strides[axis]);
        for axis in axes.into_iter().filter(|&axis| sizes[axis] > 1 && !sizes.contains(&0)) {
            if strides[axis] <= reach {
                let what = describe(sizes, strides);
                return Err(Error::invalid(format!(
                    "{what} cannot be written, as two positions may share an element"
                )));
            }
            reach += (sizes[axis] - 1) * strides[axis];
        }
        Ok(MatrixMut(matrix, PhantomData))
    }
}

fn describe([batches, rows, columns]: [usize; 3], strides: [usize; 3]) -> String {
    match batches {
        1 => format!("a matrix of {rows} × {columns} with the strides {:?}", &strides[1..]),
        _ => format!("{batches} matrices of {rows} × {columns} with the strides {strides:?}"),
    }
}

/// The number of elements from the first to the last.
pub(crate) fn span(MatrixLayout { strides, sizes, .. }: &MatrixLayout) -> u128 {
    let reach =
        |axis: usize| Some(u128::from(sizes[axis].checked_sub(1)?) * u128::from(strides[axis]));
    (0..3).map(reach).sum::<Option<u128>>().map_or(0, |last| last + 1)
}

impl<T> Matrix<'_, T> {
    /// The number of matrices, and the rows and columns of each.
    pub fn sizes(&self) -> [usize; 3] {
        self.layout.sizes.map(|size| size as usize)
    }

    /// Each matrix with its rows and columns exchanged. Nothing is copied.
    pub fn t(self) -> Self {
        Self { layout: self.layout.transposed(), ..self }
    }

    /// Some rows and columns of each matrix. Panics if a range is out of bounds.
    #[track_caller]
    pub fn part(self, rows: impl RangeBounds<usize>, columns: impl RangeBounds<usize>) -> Self {
        let [_, height, width] = self.sizes();
        let (layout, down) = self.layout.part(1, dcompute::__private::checked_range(rows, height));
        let (layout, right) = layout.part(2, dcompute::__private::checked_range(columns, width));
        let offset = if span(&layout) == 0 { 0 } else { self.offset + down + right };
        Self { layout, offset, ..self }
    }
}

impl<T> MatrixMut<'_, T> {
    /// As [`Matrix::t`].
    pub fn t(self) -> Self {
        Self(self.0.t(), PhantomData)
    }

    /// As [`Matrix::part`].
    #[track_caller]
    pub fn part(self, rows: impl RangeBounds<usize>, columns: impl RangeBounds<usize>) -> Self {
        Self(self.0.part(rows, columns), PhantomData)
    }

    /// As [`Matrix::sizes`].
    pub fn sizes(&self) -> [usize; 3] {
        self.0.sizes()
    }
}

/// Either kind of matrix, as a launch takes it. A `MatrixMut` must not give its `Matrix` to anyone else, since a copy
/// of that could be passed to the launch that writes it.
pub trait AnyMatrix<T> {
    #[doc(hidden)]
    fn matrix(&self) -> Opened<'_, T>;
}

/// A matrix that only this crate can see.
pub struct Opened<'a, T>(pub(crate) &'a Matrix<'a, T>);

impl<T> AnyMatrix<T> for Matrix<'_, T> {
    fn matrix(&self) -> Opened<'_, T> {
        Opened(self)
    }
}

impl<T> AnyMatrix<T> for MatrixMut<'_, T> {
    fn matrix(&self) -> Opened<'_, T> {
        Opened(&self.0)
    }
}

impl<T> Clone for Matrix<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Matrix<'_, T> {}

impl<T> fmt::Debug for Matrix<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&describe(self.sizes(), self.layout.strides.map(|stride| stride as usize)))
    }
}

impl<T> fmt::Debug for MatrixMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
