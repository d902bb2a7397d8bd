//! Runs the natively compiled kernels, with blocks spread over all cores.

mod block;
mod call;
mod coroutines;
mod panics;
mod queue;
mod sanitizer;
mod stacks;
mod worker;

use crate::command::Command;
use crate::engine::{Allocation, Driver, ImageSpec, NativeImage, Placement, Queue, Role, pointer};
use crate::kernel::{Input, Kernel, Shape};
use crate::{Backend, Properties, Result, Sampler, testing::SANITIZE};
pub use call::Call;
use dcompute::__private::{HostImage, scheduler::SUBGROUP_SIZE};
use dcompute_abi::{image::MAX_AXIS, launch::MAX_SHARED_BYTES};
use dcompute_manifest::FarOff;
use std::sync::Arc;

pub struct Cpu {
    sanitizes: bool,
}

impl Cpu {
    pub fn new() -> Self {
        let sanitizes =
            std::env::var_os(SANITIZE).is_some_and(|value| !value.is_empty() && value != "0");
        worker::connect(sanitizes);
        Self { sanitizes }
    }

    pub fn prepare(&self, kernel: &Arc<Kernel>, shape: Shape, inputs: &[Input]) -> Result<Command> {
        check_float_methods(kernel)?;
        Ok(Command::Native(Arc::new(Call::new(kernel, shape, inputs, self.sanitizes))))
    }

    /// Its limits are those of CUDA on its largest GPUs.
    pub fn properties() -> Properties {
        Properties {
            backend: Backend::Cpu,
            index: 0,
            name: "CPU".into(),
            is_software: true,
            memory_bytes: None,
            max_threads: 1024,
            max_block: [1024, 1024, 64],
            max_shared_bytes: MAX_SHARED_BYTES,
            max_image_side: [MAX_AXIS; 3],
            subgroup_size: SUBGROUP_SIZE as u32,
            subnormals: crate::Subnormals::KEPT,
            multiprocessors: std::thread::available_parallelism()
                .ok()
                .map(|count| count.get() as u32),
            matrix_hardware: Default::default(),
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

impl Driver for Cpu {
    fn allocate(&self, size: usize, placement: Placement) -> Result<Allocation> {
        Allocation::on_host(size, placement)
    }

    unsafe fn free(&self, allocation: Allocation) {
        // SAFETY: the caller's promise.
        unsafe { allocation.free_on_host() }
    }

    fn create_image(&self, spec: &ImageSpec) -> Result<Arc<dyn NativeImage>> {
        let memory = Allocation::on_host(spec.bytes(), Placement::Device)?;
        let sampler = spec.sampler.unwrap_or(Sampler::nearest());
        let view = HostImage { texels: pointer(memory.address), size: spec.size, sampler };
        Ok(Arc::new(Image { memory, view }))
    }

    fn new_queue(&self, _: Role) -> Result<Box<dyn Queue>> {
        Ok(Box::new(queue::Stream::default()))
    }

    fn copies_any_host_memory(&self) -> bool {
        true
    }
}

struct Image {
    memory: Allocation,
    view: HostImage,
}

// SAFETY: the pointer in the view is to memory that it owns, and the timeline orders all uses of that.
unsafe impl Send for Image {}
// SAFETY: as for `Send`.
unsafe impl Sync for Image {}

impl NativeImage for Image {
    fn argument(&self, _: usize) -> u64 {
        std::ptr::from_ref(&self.view).expose_provenance() as u64
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        // SAFETY: no queued work uses an image that is dropped.
        unsafe { self.memory.free_on_host() }
    }
}
