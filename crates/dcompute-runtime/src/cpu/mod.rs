//! Runs the natively compiled kernels, with blocks spread over all cores.

mod block;
mod coroutines;
mod panics;
mod queue;
mod sanitizer;
mod worker;

use crate::engine::{Engine, Input, Kernel, News, Queue, Shape, StreamId};
use crate::{Backend, Properties, Result, gpu::Driver, testing::SANITIZE};
use dcompute::__private::scheduler::SUBGROUP_SIZE;
use dcompute_abi::image::MAX_AXIS;
use dcompute_manifest::FarOff;
use std::sync::Arc;

/// A launch has finished when it returns, so only what it reported is left to wait for.
pub struct Cpu {
    queue: queue::Immediate,
    news: News,
    sanitizes: bool,
}

impl Cpu {
    pub fn new() -> Self {
        let sanitizes =
            std::env::var_os(SANITIZE).is_some_and(|value| !value.is_empty() && value != "0");
        worker::connect(sanitizes);
        Self { queue: queue::Immediate::new(), news: News::default(), sanitizes }
    }

    /// Its limits are CUDA's, so that a kernel that runs here fits there.
    pub fn properties() -> Properties {
        Properties {
            backend: Backend::Cpu,
            index: 0,
            name: "CPU".into(),
            is_software: true,
            memory_bytes: None,
            max_threads: 1024,
            max_block: [1024, 1024, 64],
            max_shared_bytes: 48 << 10,
            max_image_side: [MAX_AXIS; 3],
            subgroup_size: SUBGROUP_SIZE as u32,
            subnormals: crate::Subnormals::KEPT,
        }
    }
}

/// Rust prefers a method of `std` to a trait's, and nothing can change that. So a kernel that would get a
/// wrong result from one is refused.
fn check_float_methods(kernel: &Kernel) -> Result<()> {
    let (methods, example) = match kernel.description.far_off_in_std.filter(|_| kernel.sees_std) {
        Some(FarOff::Everywhere) => ("`acosh` or `atanh`", "acosh"),
        Some(FarOff::UnderMingw) if cfg!(all(windows, target_env = "gnu")) => {
            ("`sin`, `cos`, `sin_cos`, `powf` or `mul_add`", "sin")
        }
        _ => return Ok(()),
    };
    Err(kernel.refusal(format!(
        "it calls {methods} as a method, and a dependency of its crate links `std`, whose inexact \
         method the CPU would run; call the function, as in `math::{example}(x)`"
    )))
}

impl Engine for Cpu {
    fn queue(&mut self) -> &mut dyn Queue {
        &mut self.queue
    }

    fn driver(&mut self) -> Option<&mut dyn Driver> {
        None
    }

    unsafe fn launch(
        &mut self,
        _: StreamId,
        kernel: &Arc<Kernel>,
        shape: Shape,
        inputs: &[Input],
    ) -> Result<()> {
        check_float_methods(kernel)?;
        match self.news.failure {
            Some(_) => Ok(()),
            // SAFETY: the caller's promise.
            None => unsafe {
                block::run_all(kernel, shape, inputs, self.sanitizes, &mut self.news)
            },
        }
    }

    fn has_news(&mut self, _: StreamId) -> Result<bool> {
        // All streams are idle, so delivering costs nothing.
        Ok(true)
    }

    fn take_news(&mut self) -> Result<News> {
        Ok(std::mem::take(&mut self.news))
    }
}
