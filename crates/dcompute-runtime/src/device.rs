//! Choosing and using a device.

use crate::discovery::Provider;
use crate::engine::{Engine, Placement};
use crate::{Backend, Buffer, Error, Properties, Result, state::State};
use bytemuck::AnyBitPattern;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A GPU, or the CPU. A clone is the same device, and any thread may use it.
///
/// Its launches and copies run in order, unless they name a [`Stream`](crate::Stream).
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    properties: Properties,
    state: Mutex<State>,
}

/// The devices of one back end, the preferred ones first, or why it has none.
fn candidates(backend: Backend) -> Result<Vec<Properties>> {
    (Provider::of(backend)?.list)().map_err(|reason| Error::Unavailable { backend, reason })
}

impl Device {
    /// A real GPU if there is one, and otherwise the CPU; never a software driver. Nor does it
    /// take OpenCL, for which a default build has no modules.
    ///
    /// The environment variable `DCOMPUTE_BACKEND` forces a back end, as [`Device::new`] does.
    pub fn best() -> Result<Self> {
        if let Some(name) = std::env::var_os("DCOMPUTE_BACKEND").filter(|name| !name.is_empty()) {
            return Self::new(name.to_string_lossy().parse()?);
        }
        let gpus = [Backend::Cuda, Backend::Vulkan].into_iter().flat_map(candidates).flatten();
        let gpus = gpus.filter(|device| !device.is_software);
        gpus.filter_map(|gpu| Self::start(gpu).ok())
            .next()
            .map_or_else(|| Self::new(Backend::Cpu), Ok)
    }

    /// The best device of one back end, which may be a software driver. It never falls back.
    pub fn new(backend: Backend) -> Result<Self> {
        Self::start(candidates(backend)?.remove(0))
    }

    /// Every device that can run kernels, the preferred ones first. None is opened.
    ///
    /// A GPU is listed once for each back end that drives it.
    pub fn list() -> Vec<Properties> {
        Backend::ALL.iter().flat_map(|&backend| candidates(backend).unwrap_or_default()).collect()
    }

    /// The devices of `backend` that cannot run kernels, each as its name and the reason.
    pub fn unusable(backend: Backend) -> Vec<String> {
        Provider::of(backend).map(|provider| (provider.objections)()).unwrap_or_default()
    }

    /// Opens one of the devices that [`Device::list`] gave.
    pub fn open(device: &Properties) -> Result<Self> {
        let Properties { backend, index, .. } = *device;
        let listed = candidates(backend)?.into_iter().find(|listed| listed.index == index);
        Self::start(listed.ok_or_else(|| Error::Unavailable {
            backend,
            reason: format!("it has no device {index}"),
        })?)
    }

    /// `properties` must come straight from its back end: a caller could have raised a limit.
    fn start(properties: Properties) -> Result<Self> {
        let engine = (Provider::of(properties.backend)?.open)(&properties)?;
        Ok(Self::with_engine(properties, engine))
    }

    pub(crate) fn with_engine(properties: Properties, engine: Box<dyn Engine>) -> Self {
        Self(Arc::new(Shared { properties, state: Mutex::new(State::new(engine)) }))
    }

    /// What the device is, and its limits.
    pub fn properties(&self) -> &Properties {
        &self.0.properties
    }

    /// The back end that runs this device.
    pub fn backend(&self) -> Backend {
        self.properties().backend
    }

    /// The device's name, as its driver gives it.
    pub fn name(&self) -> &str {
        &self.properties().name
    }

    /// A new buffer that holds a copy of `values`.
    pub fn upload<T: AnyBitPattern>(&self, values: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.zeros(values.len())?;
        buffer.write(values)?;
        Ok(buffer)
    }

    /// A new buffer of `length` elements whose bytes are all zero.
    pub fn zeros<T: AnyBitPattern>(&self, length: usize) -> Result<Buffer<T>> {
        Ok(Buffer::allocate(self, length, Placement::Device)?.0)
    }

    /// Waits for all streams, prints what kernels have printed, and returns their first panic as an
    /// error.
    pub fn synchronize(&self) -> Result<()> {
        self.state().settle_all()
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Says what is wrong, unless `owner` is this device.
    pub(crate) fn check_owns(&self, what: impl fmt::Display, owner: &Self) -> Result<(), String> {
        match Arc::ptr_eq(&self.0, &owner.0) {
            true => Ok(()),
            false => Err(format!(
                "{what} belongs to another device ({}, on {})",
                owner.name(),
                owner.backend()
            )),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Device")
            .field("backend", &self.backend())
            .field("name", &self.name())
            .finish()
    }
}
