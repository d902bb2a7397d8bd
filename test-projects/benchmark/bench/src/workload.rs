//! Each kernel's inputs and launch shape, and what it must compute.

use anyhow::{Result, ensure};
use gpu::runtime::{self, Buffer, Device};

#[derive(Clone, Copy, Debug)]
pub enum Kernel {
    Saxpy,
    NaiveMatmul,
    TiledMatmul,
    Blur,
    Nbody,
}

impl Kernel {
    /// Each kernel, with the `n` that it is timed at.
    pub const TIMED: [(Self, usize); 5] = [
        (Self::Saxpy, 1 << 26),
        (Self::NaiveMatmul, 4096),
        (Self::TiledMatmul, 4096),
        (Self::Blur, 8192),
        (Self::Nbody, 1 << 17),
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Saxpy => "saxpy",
            Self::NaiveMatmul => "naive_matmul",
            Self::TiledMatmul => "tiled_matmul",
            Self::Blur => "blur",
            Self::Nbody => "nbody",
        }
    }
}

/// A kernel with its inputs on a device.
pub trait Contender {
    fn launch(&mut self) -> Result<()>;
    fn wait(&self) -> Result<()>;
    fn output(&self) -> Result<Vec<f32>>;
}

pub struct Workload {
    pub kernel: Kernel,
    pub n: usize,
    /// There is one output per thread.
    pub threads: [usize; 2],
    pub block: [usize; 2],
    pub inputs: Vec<Vec<f32>>,
}

impl Workload {
    pub fn new(kernel: Kernel, n: usize) -> Self {
        let (threads, block, lengths) = match kernel {
            Kernel::Saxpy => ([n, 1], [256, 1], vec![n, n]),
            Kernel::NaiveMatmul | Kernel::TiledMatmul => ([n, n], [16, 16], vec![n * n; 2]),
            Kernel::Blur => ([n, n], [16, 16], vec![n * n, 25]),
            Kernel::Nbody => ([n, 1], [256, 1], vec![4 * n]),
        };
        let mut random = fastrand::Rng::with_seed(1);
        let inputs = lengths.into_iter().map(|length| (0..length).map(|_| random.f32()).collect());
        Self { kernel, n, threads, block, inputs: inputs.collect() }
    }

    pub fn output_length(&self) -> usize {
        self.threads.iter().product()
    }

    /// The terms whose sum is the output at `index`, in double precision.
    fn terms(&self, index: usize) -> Vec<f64> {
        let (n, x, y) = (self.n, index % self.n, index / self.n);
        let at = |input: usize, index: usize| f64::from(self.inputs[input][index]);
        match self.kernel {
            Kernel::Saxpy => vec![2.0 * at(0, index), at(1, index)],
            Kernel::NaiveMatmul | Kernel::TiledMatmul => {
                (0..n).map(|k| at(0, y * n + k) * at(1, k * n + x)).collect()
            }
            Kernel::Blur => {
                let near = |centre: usize, tap: usize| (centre + tap).saturating_sub(2).min(n - 1);
                let pixel = |tap: usize| at(0, near(y, tap / 5) * n + near(x, tap % 5));
                (0..25).map(|tap| pixel(tap) * at(1, tap)).collect()
            }
            Kernel::Nbody => {
                let pull = |other: usize| {
                    let gap = [0, 1, 2].map(|axis| at(0, 4 * other + axis) - at(0, 4 * x + axis));
                    let square = gap.iter().map(|d| d * d).sum::<f64>() + 0.01;
                    gap.map(|d| d * at(0, 4 * other + 3) / square.powf(1.5))
                };
                (0..n).flat_map(pull).collect()
            }
        }
    }

    /// Compares about `samples` evenly spread outputs, the first and last too, with the reference.
    pub fn check(&self, output: &[f32], samples: usize) -> Result<()> {
        let stride = (output.len() / samples) | 1;
        for index in (0..output.len()).step_by(stride).chain([output.len() - 1]) {
            let terms = self.terms(index);
            let (found, expected) = (f64::from(output[index]), terms.iter().sum::<f64>());
            let tolerance = 2e-5 * terms.iter().map(|term| term.abs()).sum::<f64>();
            let name = self.kernel.name();
            ensure!(
                (found - expected).abs() <= tolerance,
                "{name}[{index}] is {found}, not {expected}"
            );
        }
        Ok(())
    }

    /// The Rust kernel, ready to launch on `device`.
    pub fn in_rust(&self, device: &Device) -> Result<Rust> {
        let (twins, kernel, n, threads) =
            (gpu::Twins::load(device)?, self.kernel, self.n, self.threads);
        let launch: Launch = if let [bodies] = &self.inputs[..] {
            let bodies = device.upload(&bytemuck::pod_collect_to_vec(bodies))?;
            Box::new(move |out| twins.nbody(threads, &bodies, out))
        } else {
            let (a, b) = (device.upload(&self.inputs[0])?, device.upload(&self.inputs[1])?);
            Box::new(move |out| match kernel {
                Kernel::Saxpy => twins.saxpy(threads, &a, &b, out, n),
                Kernel::NaiveMatmul => twins.naive_matmul(threads, &a, &b, out, n),
                Kernel::TiledMatmul => twins.tiled_matmul(threads, &a, &b, out, n),
                Kernel::Blur => twins.blur(threads, &a, &b, out, n as i32),
                Kernel::Nbody => unreachable!("it has one input"),
            })
        };
        Ok(Rust { device: device.clone(), launch, output: device.zeros(self.output_length())? })
    }
}

type Launch = Box<dyn Fn(&mut Buffer<f32>) -> runtime::Result<()>>;

pub struct Rust {
    device: Device,
    launch: Launch,
    output: Buffer<f32>,
}

impl Contender for Rust {
    fn launch(&mut self) -> Result<()> {
        Ok((self.launch)(&mut self.output)?)
    }

    fn wait(&self) -> Result<()> {
        Ok(self.device.synchronize()?)
    }

    fn output(&self) -> Result<Vec<f32>> {
        Ok(self.output.to_vec()?)
    }
}

#[test]
fn every_twin_computes_the_reference() -> Result<()> {
    let device = Device::best()?;
    for (kernel, _) in Kernel::TIMED {
        let workload = Workload::new(kernel, 48);
        let mut rust = workload.in_rust(&device)?;
        rust.launch()?;
        workload.check(&rust.output()?, usize::MAX)?;
    }
    Ok(())
}
