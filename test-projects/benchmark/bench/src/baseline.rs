//! The CUDA C++ kernels, compiled by nvcc and launched through the driver.

use crate::workload::{Contender, Workload};
use anyhow::{Context, Result, ensure};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaModule, CudaSlice, CudaStream, LaunchConfig, PushKernelArg,
};
use cudarc::nvrtc::Ptx;
use std::{fs, process::Command, sync::Arc};

pub struct Baselines {
    module: Arc<CudaModule>,
    stream: Arc<CudaStream>,
}

pub struct Baseline {
    function: CudaFunction,
    stream: Arc<CudaStream>,
    shape: LaunchConfig,
    inputs: Vec<CudaSlice<f32>>,
    output: CudaSlice<f32>,
    n: i32,
}

impl Baselines {
    /// Compiles them for the first GPU.
    pub fn compile() -> Result<Self> {
        let (context, folder) = (CudaContext::new(0)?, tempfile::tempdir()?);
        // SAFETY: there is one stream. Otherwise each launch would pay for events that ours lack.
        unsafe { context.disable_event_tracking() };
        let (major, minor) = context.compute_capability()?;
        fs::write(folder.path().join("baselines.cu"), include_str!("../baselines.cu"))?;
        let mut nvcc = Command::new("nvcc");
        nvcc.args(["-O3", &format!("-arch=sm_{major}{minor}"), "-ptx", "baselines.cu"]);
        let status = nvcc.current_dir(&folder).status().context("cannot run nvcc")?;
        ensure!(status.success(), "nvcc failed");
        let module = context.load_module(Ptx::from_file(folder.path().join("baselines.ptx")))?;
        Ok(Self { module, stream: context.new_stream()? })
    }

    pub fn prepare(&self, workload: &Workload) -> Result<Baseline> {
        let Workload { threads, block, .. } = workload;
        let blocks = |axis: usize| threads[axis].div_ceil(block[axis]) as u32;
        let inputs = workload.inputs.iter().map(|input| self.stream.clone_htod(input));
        Ok(Baseline {
            function: self.module.load_function(workload.kernel.name())?,
            stream: self.stream.clone(),
            shape: LaunchConfig {
                grid_dim: (blocks(0), blocks(1), 1),
                block_dim: (block[0] as u32, block[1] as u32, 1),
                shared_mem_bytes: 0,
            },
            inputs: inputs.collect::<Result<_, _>>()?,
            output: self.stream.alloc_zeros(workload.output_length())?,
            n: workload.n as i32,
        })
    }
}

impl Contender for Baseline {
    fn launch(&mut self) -> Result<()> {
        let mut launch = self.stream.launch_builder(&self.function);
        for input in &self.inputs {
            launch.arg(input);
        }
        // SAFETY: each baseline takes its inputs, its output and `n`, and stays within them.
        unsafe { launch.arg(&mut self.output).arg(&self.n).launch(self.shape)? };
        Ok(())
    }

    fn wait(&self) -> Result<()> {
        Ok(self.stream.synchronize()?)
    }

    fn output(&self) -> Result<Vec<f32>> {
        Ok(self.stream.clone_dtoh(&self.output)?)
    }
}
