//! A kernel's inputs and launch shape, and what it must compute.

use crate::contender::Contender;
use anyhow::{Result, ensure};
use bytemuck::Pod;
use gpu::runtime::{self, Buffer, Device};

/// What one word of the output must be.
pub enum Expected {
    Word(u32),
    /// A float near the sum of these.
    Sum(Vec<f64>),
}

pub struct Workload {
    pub name: &'static str,
    pub n: usize,
    pub threads: [usize; 2],
    pub block: [usize; 2],
    /// The words of each.
    pub inputs: Vec<Vec<u32>>,
    pub output_length: usize,
    /// Takes an index into the output.
    pub expected: fn(&Self, usize) -> Expected,
    pub in_rust: fn(&Self, &Device, gpu::Twins) -> Result<Contender>,
}

impl Workload {
    pub fn float(&self, input: usize, index: usize) -> f64 {
        f32::from_bits(self.inputs[input][index]).into()
    }

    pub fn upload<T: Pod>(&self, device: &Device, input: usize) -> runtime::Result<Buffer<T>> {
        device.upload(&bytemuck::pod_collect_to_vec(&self.inputs[input]))
    }

    /// Compares about `samples` evenly spread outputs, the first and last too, with the reference.
    pub fn check(&self, output: &[u32], samples: usize) -> Result<()> {
        let (name, stride) = (self.name, (output.len() / samples) | 1);
        for index in (0..output.len()).step_by(stride).chain([output.len() - 1]) {
            let (found, expected, tolerance) = match (self.expected)(self, index) {
                Expected::Word(word) => (f64::from(output[index]), f64::from(word), 0.0),
                Expected::Sum(terms) => (
                    f32::from_bits(output[index]).into(),
                    terms.iter().sum(),
                    2e-5 * terms.iter().map(|term| term.abs()).sum::<f64>(),
                ),
            };
            ensure!(
                (found - expected).abs() <= tolerance,
                "{name}[{index}] is {found}, not {expected}"
            );
        }
        Ok(())
    }

    /// Compares every word of two outputs.
    pub fn compare(&self, output: &[u32], baseline: &[u32]) -> Result<()> {
        let agrees = match (self.expected)(self, 0) {
            Expected::Word(_) => output == baseline,
            Expected::Sum(_) => {
                let [ours, theirs] = [output, baseline].map(bytemuck::cast_slice::<u32, f32>);
                let largest = theirs.iter().fold(0.0, |largest, value| value.abs().max(largest));
                ours.iter()
                    .zip(theirs)
                    .all(|(ours, theirs)| (ours - theirs).abs() <= 1e-4 * largest)
            }
        };
        ensure!(agrees, "{} differs from its baseline", self.name);
        Ok(())
    }
}
