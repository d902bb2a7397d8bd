//! Choosing and using a device.

use crate::engine::{Engine, bytes_of};
use crate::gpu::{Gpu, cuda::Cuda, vulkan::Vulkan};
use crate::{Buffer, Error, Result, cpu::Cpu};
use bytemuck::AnyBitPattern;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, str::FromStr};

/// A way to run kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// PTX, through NVIDIA's driver.
    Cuda,
    /// SPIR-V, through any driver of Vulkan 1.2.
    Vulkan,
    /// The natively compiled kernels, on all cores.
    Cpu,
}

impl Backend {
    /// Every back end, the preferred ones first.
    pub const ALL: &[Self] = &[Self::Cuda, Self::Vulkan, Self::Cpu];
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Cuda => "cuda",
            Self::Vulkan => "vulkan",
            Self::Cpu => "cpu",
        })
    }
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = Self::ALL.iter().find(|backend| backend.to_string() == name);
        known.copied().ok_or_else(|| Error::UnknownBackend { name: name.into() })
    }
}

/// A GPU, or the CPU, with one ordered queue of launches. A clone is the same device.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    backend: Backend,
    name: String,
    engine: Mutex<Box<dyn Engine>>,
}

impl Device {
    /// A real GPU if there is one, and otherwise the CPU; never a software driver.
    ///
    /// The environment variable `DCOMPUTE_BACKEND` forces a back end, as [`Device::new`] does.
    pub fn best() -> Result<Self> {
        match std::env::var_os("DCOMPUTE_BACKEND").filter(|name| !name.is_empty()) {
            Some(name) => Self::new(name.to_string_lossy().parse()?),
            None => Self::open(Backend::Cuda, false)
                .or_else(|_| Self::open(Backend::Vulkan, false))
                .or_else(|_| Self::new(Backend::Cpu)),
        }
    }

    /// The best device of one back end, which may be a software driver. It never falls back.
    pub fn new(backend: Backend) -> Result<Self> {
        Self::open(backend, true)
    }

    fn open(backend: Backend, accepts_software: bool) -> Result<Self> {
        let unavailable = |reason| Error::Unavailable { backend, reason };
        let (name, engine) = match backend {
            Backend::Cuda => Gpu::start(Cuda::open().map_err(unavailable)?)?,
            Backend::Vulkan => Gpu::start(Vulkan::open(accepts_software).map_err(unavailable)?)?,
            Backend::Cpu => ("CPU".into(), Box::new(Cpu::default()) as _),
        };
        Ok(Self(Arc::new(Shared { backend, name, engine: Mutex::new(engine) })))
    }

    /// The back end that runs this device.
    pub fn backend(&self) -> Backend {
        self.0.backend
    }

    /// The device's name, as its driver gives it.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// A new buffer that holds a copy of `values`.
    pub fn upload<T: AnyBitPattern>(&self, values: &[T]) -> Result<Buffer<T>> {
        let buffer = self.zeros(values.len())?;
        if size_of_val(values) > 0 {
            // SAFETY: the buffer is as long as `values`.
            unsafe { self.engine().queue().write(buffer.address(), bytes_of(values))? };
        }
        Ok(buffer)
    }

    /// A new buffer of `length` elements whose bytes are all zero.
    pub fn zeros<T: AnyBitPattern>(&self, length: usize) -> Result<Buffer<T>> {
        Buffer::allocate(self, length)
    }

    /// Waits for all launches, and returns the first panic among them as an error.
    pub fn synchronize(&self) -> Result<()> {
        self.settled().map(drop)
    }

    /// The engine, once it is idle and no panic is left to deliver.
    pub(crate) fn settled(&self) -> Result<MutexGuard<'_, Box<dyn Engine>>> {
        let mut engine = self.engine();
        engine.take_panic()?.map_or(Ok(engine), |panic| Err(Error::Panic(panic.into())))
    }

    pub(crate) fn engine(&self) -> MutexGuard<'_, Box<dyn Engine>> {
        self.0.engine.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Device")
            .field("backend", &self.0.backend)
            .field("name", &self.0.name)
            .finish()
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        let engine = self.engine.get_mut().unwrap_or_else(PoisonError::into_inner);
        if let Ok(Some(panic)) = engine.take_panic() {
            eprintln!("error: {panic}\nnote: the program never waited for that launch");
        }
    }
}
