//! A kernel in one language, with its buffers on a device.

use crate::{timing::Batch, workload::Workload};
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
    /// The words that one launch leaves in a buffer of zeros.
    pub output: Vec<u32>,
}

impl Contender {
    pub fn new<T: Pod>(
        device: &Device,
        workload: &Workload,
        launch: impl Fn(&mut Buffer<T>) -> runtime::Result<()> + 'static,
    ) -> Result<Self> {
        let (device, mut buffer) = (device.clone(), device.zeros(workload.output_length)?);
        launch(&mut buffer)?;
        let output = bytemuck::pod_collect_to_vec(&buffer.to_vec()?);
        let batch = move |count| {
            (0..count).try_for_each(|_| launch(&mut buffer))?;
            Ok(device.synchronize()?)
        };
        Ok(Self { batch: Box::new(batch), output })
    }

    pub fn in_cuda(device: &Device, workload: &Workload, ptx: &[u8]) -> Result<Self> {
        Self::foreign(device, workload, ptx, workload.name)
    }

    pub fn in_glsl(device: &Device, workload: &Workload) -> Result<Self> {
        Self::foreign(device, workload, shader(workload.name)?, "main")
    }

    fn foreign(device: &Device, workload: &Workload, module: &[u8], entry: &str) -> Result<Self> {
        // SAFETY: nvcc or glslang made the module.
        let kernel = unsafe { device.load_foreign(module, entry)? };
        let inputs = workload.inputs.iter().map(|input| device.upload(input));
        let inputs = inputs.collect::<runtime::Result<Vec<_>>>()?;
        let (shape, n) =
            (Launch::threads(workload.threads).block(workload.block), workload.n as i32);
        Self::new(device, workload, move |output: &mut Buffer<u32>| {
            let buffers = inputs.iter().map(|input| ForeignArgument::buffer(input));
            let buffers = buffers.chain([ForeignArgument::buffer_mut(output)]);
            let bound = buffers.zip(0..).map(|(buffer, number)| buffer.binding(number));
            let arguments = Vec::from_iter(bound.chain([ForeignArgument::value(&n)]));
            // SAFETY: each twin takes its inputs, its output and `n`, and stays within them.
            unsafe { kernel.launch(shape.clone(), &arguments) }
        })
    }
}
