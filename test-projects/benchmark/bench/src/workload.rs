//! A kernel's arguments and launch shape, and what it must compute.

use crate::contender::Launcher;
use anyhow::{Result, ensure};
use bytemuck::Pod;
use gpu::runtime::{self, Buffer, Device};
use rayon::prelude::*;

pub enum Argument {
    Input(Vec<u32>),
    /// A buffer of this many words.
    Output(usize),
    /// An `int` in a twin, and any integer type in Rust.
    Int(usize),
    Float(f32),
}

/// What one word of the output must be.
pub enum Expected {
    Word(u32),
    /// A float near the sum of these.
    Sum(Vec<f64>),
}

/// How close two contenders' outputs must be.
#[derive(Clone, Copy)]
pub enum Likeness {
    Exact,
    Floats,
    /// As `Floats`, but for one value in a thousand, where a rounding may have decided a branch.
    MostFloats,
    Doubles,
}

pub struct Workload {
    pub name: &'static str,
    pub threads: [usize; 3],
    pub block: [usize; 3],
    pub arguments: Vec<Argument>,
    pub likeness: Likeness,
    /// A reference on the host, which takes an index into the output.
    pub expected: Option<fn(&Self, usize) -> Expected>,
    pub in_rust: fn(&Self, &Device) -> runtime::Result<Launcher>,
}

/// `workload!(Crate::kernel(threads, block; KIND name = value, ...))` lists the arguments in the twin's
/// order. `KIND` is `input`, `output`, `int`, `float`, or `count` for an `int` that only the twin takes.
macro_rules! workload {
    ($kernels:ident::$kernel:ident($threads:expr, $block:expr; $($kind:ident $name:ident = $value:expr),*)) => {
        Workload {
            name: stringify!($kernel),
            threads: $crate::workload::padded($threads),
            block: $crate::workload::padded($block),
            arguments: vec![$(workload!(@argument $kind)($value)),*],
            likeness: $crate::workload::Likeness::Floats,
            expected: None,
            in_rust: |workload, device| {
                let (kernels, threads) = (gpu::$kernels::load(device)?, workload.threads);
                let mut arguments = workload.arguments.iter();
                $(workload!(@bind $kind $name, arguments.next().expect("each name has one"), device);)*
                Ok(Box::new(move |mut output| {
                    workload!(@call kernels.$kernel(threads) $($kind $name)*)?;
                    $(workload!(@read $kind $name output);)*
                    Ok(())
                }))
            },
        }
    };
    (@argument input) => { $crate::workload::Argument::Input };
    (@argument output) => { $crate::workload::Argument::Output };
    (@argument float) => { $crate::workload::Argument::Float };
    (@argument $int:ident) => { $crate::workload::Argument::Int };
    (@bind input $name:ident, $argument:expr, $device:ident) => { let $name = $argument.buffer($device)?; };
    (@bind output $name:ident, $argument:expr, $device:ident) => { let mut $name = $argument.buffer($device)?; };
    (@bind count $name:ident, $argument:expr, $device:ident) => { $argument; };
    (@bind $number:ident $name:ident, $argument:expr, $device:ident) => { let $name = $argument.number(); };
    (@call $kernels:ident.$kernel:ident($($done:expr),*)) => { $kernels.$kernel($($done),*) };
    (@call $kernels:ident.$kernel:ident($($done:expr),*) count $name:ident $($rest:tt)*) => {
        workload!(@call $kernels.$kernel($($done),*) $($rest)*)
    };
    (@call $kernels:ident.$kernel:ident($($done:expr),*) $kind:ident $name:ident $($rest:tt)*) => {
        workload!(@call $kernels.$kernel($($done,)* workload!(@pass $kind $name)) $($rest)*)
    };
    (@pass input $name:ident) => { &$name };
    (@pass output $name:ident) => { &mut $name };
    (@pass $number:ident $name:ident) => { $name as _ };
    (@read output $name:ident $output:ident) => { $crate::contender::read_into(&mut $output, &$name)? };
    (@read $other:ident $name:ident $output:ident) => {};
}
pub(crate) use workload;

pub fn padded<const N: usize>(sides: [usize; N]) -> [usize; 3] {
    std::array::from_fn(|axis| *sides.get(axis).unwrap_or(&1))
}

impl Argument {
    pub fn buffer<T: Pod>(&self, device: &Device) -> runtime::Result<Buffer<T>> {
        match self {
            Self::Input(words) if align_of::<T>() <= 4 => {
                device.upload(bytemuck::cast_slice(words))
            }
            Self::Input(words) => device.upload(&bytemuck::pod_collect_to_vec(words)),
            Self::Output(words) => device.zeros(4 * words / size_of::<T>()),
            Self::Int(_) | Self::Float(_) => panic!("a number is no buffer"),
        }
    }

    pub fn number(&self) -> f64 {
        match *self {
            Self::Int(number) => number as f64,
            Self::Float(number) => number.into(),
            Self::Input(_) | Self::Output(_) => panic!("a buffer is no number"),
        }
    }
}

impl Workload {
    pub fn expecting(self, expected: fn(&Self, usize) -> Expected) -> Self {
        Self { expected: Some(expected), ..self }
    }

    pub fn exact(self) -> Self {
        self.alike(Likeness::Exact)
    }

    pub fn alike(self, likeness: Likeness) -> Self {
        Self { likeness, ..self }
    }

    /// Its last argument.
    pub fn size(&self) -> usize {
        self.arguments[self.arguments.len() - 1].number() as usize
    }

    pub fn input(&self, position: usize) -> &[u32] {
        let Argument::Input(words) = &self.arguments[position] else { panic!("it is no input") };
        words
    }

    pub fn float(&self, position: usize, index: usize) -> f64 {
        f32::from_bits(self.input(position)[index]).into()
    }

    /// Compares about `samples` evenly spread outputs, the first and last too, with any reference.
    pub fn check(&self, output: &[u32], samples: usize) -> Result<()> {
        let Some(expected) = self.expected else { return Ok(()) };
        let (name, stride) = (self.name, (output.len() / samples) | 1);
        for index in (0..output.len()).step_by(stride).chain([output.len() - 1]) {
            let (found, expected, tolerance) = match expected(self, index) {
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
        fn outliers<F: Pod + Sync + Into<f64>>(pair: [&[u32]; 2], tolerance: f64) -> usize {
            let [ours, theirs] = pair.map(bytemuck::cast_slice::<u32, F>);
            let largest = theirs.par_iter().map(|&it| it.into().abs()).reduce(|| 0.0, f64::max);
            let is_near = |&(&a, &b): &(&F, &F)| (a.into() - b.into()).abs() <= tolerance * largest;
            ours.len() - ours.par_iter().zip(theirs).filter(is_near).count()
        }
        let (pair, tolerance) =
            ([output, baseline], if twins::FLOAT == "fast" { 1e-3 } else { 1e-4 });
        let agrees = match self.likeness {
            Likeness::Exact => output == baseline,
            Likeness::Floats => outliers::<f32>(pair, tolerance) == 0,
            Likeness::MostFloats => outliers::<f32>(pair, tolerance) <= output.len() / 1000,
            Likeness::Doubles => outliers::<f64>(pair, 1e-12) == 0,
        };
        ensure!(agrees, "{} differs from its baseline", self.name);
        ensure!(baseline.iter().any(|&word| word != 0), "{} computes only zeros", self.name);
        Ok(())
    }
}
