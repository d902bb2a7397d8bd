//! A kernel in one language, with its buffers on a device.

use crate::timing::Batch;
use crate::workload::{Argument, Workload};
use anyhow::{Context, Result};
use bytemuck::Pod;
use gpu::runtime::interop::ForeignArgument;
use gpu::runtime::{self, Buffer, Device, Launch};

const SHADERS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/shaders.rs"));

/// The SPIR-V of a file in `glsl`.
pub fn shader(name: &str) -> Result<&'static [u8]> {
    Ok(SHADERS.iter().find(|(known, _)| *known == name).context("there is no such shader")?.1)
}

pub struct Contender {
    pub batch: Batch<'static>,
    /// The words that one launch leaves in its output buffers, which start as zeros.
    pub output: Vec<u32>,
}

/// Queues one launch. If it is given a list, it waits, and adds its output to that.
pub type Launcher = Box<dyn FnMut(Option<&mut Vec<u32>>) -> runtime::Result<()>>;

impl Contender {
    fn new(device: &Device, mut launch: Launcher) -> Result<Self> {
        let (device, mut output) = (device.clone(), Vec::new());
        launch(Some(&mut output))?;
        let batch = move |count| {
            (0..count).try_for_each(|_| launch(None))?;
            Ok(device.synchronize()?)
        };
        Ok(Self { batch: Box::new(batch), output })
    }

    pub fn in_rust(device: &Device, workload: &Workload) -> Result<Self> {
        Self::new(device, (workload.in_rust)(workload, device)?)
    }

    pub fn in_cuda(device: &Device, workload: &Workload, ptx: &[u8]) -> Result<Self> {
        Self::foreign(device, workload, ptx, workload.name)
    }

    /// Only the classic workloads have a twin in GLSL.
    pub fn in_glsl(device: &Device, workload: &Workload) -> Result<Option<Self>> {
        let module = shader(workload.name).ok();
        module.map(|module| Self::foreign(device, workload, module, "main")).transpose()
    }

    fn foreign(device: &Device, workload: &Workload, module: &[u8], entry: &str) -> Result<Self> {
        enum Bound {
            Input(Buffer<u32>),
            Output(Buffer<u32>),
            Value(u32),
        }
        // SAFETY: nvcc or glslang made the module.
        let kernel = unsafe { device.load_foreign(module, entry)? };
        let bind = |argument: &Argument| match *argument {
            Argument::Input(ref words) => device.upload(words).map(Bound::Input),
            Argument::Output(words) => device.zeros(words).map(Bound::Output),
            Argument::Int(number) => Ok(Bound::Value(number as u32)),
            Argument::Float(number) => Ok(Bound::Value(number.to_bits())),
        };
        let mut bound = workload.arguments.iter().map(bind).collect::<runtime::Result<Vec<_>>>()?;
        let shape = Launch::threads(workload.threads).block(workload.block);
        let launch = move |mut output: Option<&mut Vec<u32>>| {
            let arguments = bound.iter_mut().zip(0..).map(|(each, number)| match each {
                Bound::Input(buffer) => ForeignArgument::buffer(buffer).binding(number),
                Bound::Output(buffer) => ForeignArgument::buffer_mut(buffer).binding(number),
                Bound::Value(bits) => ForeignArgument::value(bits),
            });
            // SAFETY: each twin takes the workload's arguments, and stays within them.
            unsafe { kernel.launch(shape.clone(), &Vec::from_iter(arguments))? };
            bound.iter().try_for_each(|each| match each {
                Bound::Output(buffer) => read_into(&mut output, buffer),
                _ => Ok(()),
            })
        };
        Self::new(device, Box::new(launch))
    }
}

pub fn read_into<T: Pod>(
    output: &mut Option<&mut Vec<u32>>,
    buffer: &Buffer<T>,
) -> runtime::Result<()> {
    if let Some(words) = output {
        words.extend_from_slice(bytemuck::cast_slice(&buffer.to_vec()?));
    }
    Ok(())
}
