//! Finds and opens the devices of those back ends that the cargo features compile in.

use crate::gpu::{Discover, Gpu};
use crate::{Backend, Error, Properties, Result, cpu::Cpu, engine::Engine};

/// The functions of one back end that need no open device.
pub struct Provider {
    /// At least one device, the preferred ones first, or why there is none.
    pub list: fn() -> Result<Vec<Properties>, String>,
    /// Why each device that `list` leaves out is unusable.
    pub objections: fn() -> Vec<String>,
    /// Takes a device that `list` gave.
    pub open: fn(&Properties) -> Result<Engine>,
}

impl Provider {
    pub fn of(backend: Backend) -> Result<Self> {
        match backend {
            #[cfg(feature = "cuda")]
            Backend::Cuda => Ok(Self::gpu::<crate::gpu::cuda::Cuda>()),
            #[cfg(not(feature = "cuda"))]
            Backend::Cuda => Err(compiled_out(backend, "nvptx64")),
            #[cfg(feature = "vulkan")]
            Backend::Vulkan => Ok(Self::gpu::<crate::gpu::vulkan::Vulkan>()),
            #[cfg(not(feature = "vulkan"))]
            Backend::Vulkan => Err(compiled_out(backend, "spirv-vulkan")),
            #[cfg(feature = "opencl")]
            Backend::OpenCl => Ok(Self::gpu::<crate::gpu::opencl::OpenCl>()),
            #[cfg(not(feature = "opencl"))]
            Backend::OpenCl => Err(compiled_out(backend, "spirv-opencl")),
            Backend::Cpu => Ok(Self {
                list: || Ok(vec![Cpu::properties()]),
                objections: Vec::new,
                open: |_| Ok(Engine::Cpu(Cpu::new().into())),
            }),
        }
    }

    fn gpu<D: Discover>() -> Self {
        let open = |device: &Properties| -> Result<Engine> {
            let driver = D::open(device.index)
                .map_err(|reason| Error::Unavailable { backend: device.backend, reason })?;
            Ok(Engine::Gpu(Box::new(Gpu::new(std::sync::Arc::new(driver)))))
        };
        Self { list: D::list, objections: D::objections, open }
    }
}

#[cfg(not(all(feature = "cuda", feature = "vulkan", feature = "opencl")))]
fn compiled_out(backend: Backend, target: &str) -> Error {
    let reason = format!(
        "this program was built without it; add `{target}` to `targets` and run \
         `cargo dcompute build`, or turn on the host crate's feature `{backend}`"
    );
    Error::Unavailable { backend, reason }
}
