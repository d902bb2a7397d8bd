//! Choosing and using a device.

use crate::scheduler::{Goal, Mode, Scheduler, blocking};
use crate::stream::Target;
use crate::timeline::MAIN_STREAM;
use crate::{Backend, Buffer, Error, MemoryUsage, Properties, Result, Stream};
use crate::{discovery::Provider, engine::Engine};
use bytemuck::AnyBitPattern;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::{fmt, sync::Arc};

/// A GPU, or the CPU. A clone is the same device. Any thread may use it, and none waits for another's wait.
///
/// Its launches and copies run in order, unless they name a [`Stream`]. When its last handle, buffer and
/// stream are dropped, it waits for its work.
#[derive(Clone)]
pub struct Device(Arc<Owner>);

/// The scheduler's own thread shares the scheduler, and must not be the one that ends its work.
struct Owner(Arc<Scheduler>);

// A panic leaves nothing half changed that a later call could see.
impl UnwindSafe for Owner {}
impl RefUnwindSafe for Owner {}

impl Drop for Owner {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// The devices of one back end, the preferred ones first, or why it has none.
fn candidates(backend: Backend) -> Result<Vec<Properties>> {
    (Provider::of(backend)?.list)().map_err(|reason| Error::Unavailable { backend, reason })
}

fn target_of_new_buffer(recording: &Option<Stream>) -> Target<'_> {
    recording.as_ref().map_or(Target::Stream(MAIN_STREAM), Stream::own_target)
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

    /// The best device of one back end, which may be a software driver. It never takes another back end.
    ///
    /// If a device cannot start, the next is tried, but a GPU never gives way to a software driver. The error
    /// is that of the first device.
    pub fn new(backend: Backend) -> Result<Self> {
        let mut devices = candidates(backend)?;
        let first = devices.remove(0);
        devices.retain(|other| other.is_software == first.is_software);
        Self::start(first).or_else(|error| {
            devices.into_iter().find_map(|next| Self::start(next).ok()).ok_or(error)
        })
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
        Self::with_engine(properties, engine)
    }

    pub(crate) fn with_engine(properties: Properties, engine: Engine) -> Result<Self> {
        Ok(Self(Arc::new(Owner(Scheduler::start(engine, properties)?))))
    }

    /// What the device is, and its limits.
    #[inline]
    pub fn properties(&self) -> &Properties {
        &self.scheduler().properties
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
        Buffer::upload(self, target_of_new_buffer(&self.recording_stream()), values)
    }

    /// A new buffer of `length` elements whose bytes are all zero.
    pub fn zeros<T: AnyBitPattern>(&self, length: usize) -> Result<Buffer<T>> {
        Buffer::zeros(self, target_of_new_buffer(&self.recording_stream()), length)
    }

    /// Waits for all streams, prints what kernels have printed, and returns their first panic as an
    /// error.
    pub fn synchronize(&self) -> Result<()> {
        self.check_not_recording("a wait")?;
        blocking(self.scheduler().settle(Goal::Device, Mode::Blocking))
    }

    /// How much of the device's memory is in use, and how much the pool keeps.
    pub fn memory_usage(&self) -> MemoryUsage {
        self.scheduler().memory_usage()
    }

    /// Gives the memory of dropped buffers and images back to the driver, for other libraries and processes.
    /// It waits for the work that still uses them.
    pub fn trim_memory(&self) -> Result<()> {
        self.scheduler().trim()
    }

    #[inline]
    pub(crate) fn scheduler(&self) -> &Scheduler {
        &self.0.0
    }

    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Says what is wrong, unless `owner` is this device.
    #[inline]
    pub(crate) fn check_owns(&self, what: impl fmt::Display, owner: &Self) -> Result<(), String> {
        match self.is(owner) {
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
