//! Evaluates polynomials on any GPU, or on the CPU.

pub use gpu::runtime;

use gpu::MyLibraryKernels;
use runtime::{Buffer, Device, Result, Slice};

/// A polynomial on one device.
pub struct Polynomial {
    kernels: MyLibraryKernels,
    coefficients: Buffer<f32>,
}

impl Polynomial {
    /// The constant coefficient comes first.
    pub fn new(device: &Device, coefficients: &[f32]) -> Result<Self> {
        let kernels = MyLibraryKernels::load(device)?;
        Ok(Self {
            kernels,
            coefficients: device.upload(coefficients)?,
        })
    }

    /// Replaces each of `points` with the polynomial's value there.
    pub fn evaluate(&self, points: &mut Slice<f32>) -> Result<()> {
        self.kernels
            .evaluate(points.len(), &self.coefficients, points)
    }
}

/// `cargo dcompute test` runs these once on each back end.
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parabola() -> Result<()> {
        let device = Device::best()?;
        let mut points = device.upload(&[0.0, 1.0, 2.0])?;
        Polynomial::new(&device, &[1.0, 0.0, 3.0])?.evaluate(&mut points)?;
        assert_eq!(points.to_vec()?, [1.0, 4.0, 13.0]);
        Ok(())
    }
}
