//! What a back end does for a [`Device`](crate::Device): memory, images and queues.
//!
//! A back end knows nothing of who uses which buffer, or of failures. The timeline keeps track of both.

use crate::command::{Command, Mailbox, Origin};
use crate::{Error, Result, Sampler, cpu::Cpu, gpu::Gpu};
use dcompute_abi::image::ImageType;
use std::alloc::{self, Layout};
use std::{any::Any, mem::MaybeUninit, ptr, sync::Arc, time::Duration, time::Instant};

/// Bytes that may include a value's padding.
pub type Bytes = [MaybeUninit<u8>];

pub fn bytes_of<T: Copy>(values: &[T]) -> &Bytes {
    // SAFETY: any memory is a valid run of `MaybeUninit<u8>`.
    unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

/// Up to eight bytes as a little-endian number. Padding has any value.
#[inline]
pub fn number_in(bytes: &Bytes) -> u64 {
    let mut word = [MaybeUninit::new(0); 8];
    match bytes.len() {
        // Copies of a constant size are single instructions.
        8 => word.copy_from_slice(bytes),
        4 => word[..4].copy_from_slice(bytes),
        other => word[..other].copy_from_slice(bytes),
    }
    // SAFETY: both types hold any eight bytes.
    dcompute::__private::freeze(unsafe {
        std::mem::transmute::<[MaybeUninit<u8>; 8], MaybeUninit<u64>>(word)
    })
}

pub fn pointer<T>(address: u64) -> *mut T {
    ptr::with_exposed_provenance_mut(address as usize)
}

/// Every allocation is aligned to this, and its size is a multiple of it.
pub const GRANULE: usize = 16;

/// An object of one back end, which only that back end looks into.
pub type Opaque = dyn Any + Send + Sync;

/// Gives `object` the type that its back end made it with.
pub fn own<T: Any>(object: &dyn Any) -> &T {
    object.downcast_ref().expect("a device sees only objects of its own back end")
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Placement {
    Device,
    /// In the host's memory, where kernels can reach it.
    Pinned,
    /// Wherever the driver finds best for both the host and kernels.
    Unified,
    /// In the host's memory, where copies can reach it.
    Staging,
}

#[derive(Clone, Copy)]
pub struct Allocation {
    pub address: u64,
    /// Where the host sees it, unless it is placed on the device.
    pub host: u64,
    pub size: usize,
    pub placement: Placement,
    pub is_zeroed: bool,
}

impl Allocation {
    /// Takes memory from the host's allocator. `size` must be a valid one.
    pub fn on_host(size: usize, placement: Placement) -> Result<Self> {
        // With a small alignment the system zeroes each page when it is first touched, on whichever thread. So this
        // aligns by hand, and keeps the real start in the word before.
        let layout =
            Layout::array::<u64>((size + GRANULE).div_ceil(8)).map_err(|_| Error::no_room(size))?;
        // SAFETY: the size is at least a granule.
        let start = match unsafe { alloc::alloc_zeroed(layout) }.expose_provenance() as u64 {
            0 => return Err(Error::no_room(size)),
            start => start,
        };
        let address = (start + 8).next_multiple_of(GRANULE as u64);
        // SAFETY: the word lies within the allocation, and is aligned.
        unsafe { pointer::<u64>(address - 8).write(start) };
        Ok(Self { address, host: address, size, placement, is_zeroed: true })
    }

    /// # Safety
    /// [`Self::on_host`] must have made it, and nothing may use it any more.
    pub unsafe fn free_on_host(self) {
        // SAFETY: `on_host` has written the word, and has allocated with this layout.
        unsafe {
            let layout = Layout::array::<u64>((self.size + GRANULE).div_ceil(8)).unwrap_unchecked();
            alloc::dealloc(pointer(pointer::<u64>(self.host - 8).read()), layout)
        }
    }
}

/// What a texture or a surface is.
#[derive(Clone, Copy)]
pub struct ImageSpec {
    pub ty: ImageType,
    /// An axis that it lacks is 1.
    pub size: [usize; 3],
    /// A texture has a sampler, and a surface has none.
    pub sampler: Option<Sampler>,
}

impl ImageSpec {
    pub fn texel_count(&self) -> usize {
        self.size.iter().product()
    }

    pub fn bytes(&self) -> usize {
        self.texel_count().saturating_mul(self.ty.texel_bytes())
    }
}

/// A driver's image. No queued work may use it when it is dropped.
pub trait NativeImage: Any + Send + Sync {
    /// What a kernel gets for it as the parameter at `index`.
    fn argument(&self, index: usize) -> u64 {
        index as u64
    }
}

/// What a queue is for, which tells a driver with few hardware queues how to share them out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Main,
    /// Copies that must not wait behind kernels.
    Transfers,
    Other,
}

/// One open device. Its methods may block, and are called with no lock held.
pub trait Driver: Any + Send + Sync {
    fn allocate(&self, size: usize, placement: Placement) -> Result<Allocation>;
    /// # Safety
    /// [`Self::allocate`] must have given it, and nothing may use it any more.
    unsafe fn free(&self, allocation: Allocation);
    /// Its texels must be written before they are read.
    fn create_image(&self, spec: &ImageSpec) -> Result<Arc<dyn NativeImage>>;
    fn new_queue(&self, role: Role) -> Result<Box<dyn Queue>>;
    /// Whether a copy can take any address of the host, and not only [`Placement::Staging`].
    fn copies_any_host_memory(&self) -> bool;

    /// Makes one command that does all of `commands`, if the driver has such a thing.
    fn instantiate(&self, _commands: &[Command], _: &Arc<Mailbox>) -> Result<Option<Command>> {
        Ok(None)
    }
}

/// Runs commands in order. Its methods are called under the timeline's lock, so none may wait.
pub trait Queue: Send {
    /// # Safety
    /// The command must be valid, and all that it names must last until it has run.
    unsafe fn run(&mut self, command: &Command, origin: Origin) -> Result<()>;
    /// Sends all commands so far to the device, and gives a marker for their end.
    fn mark(&mut self) -> Result<Arc<dyn Marker>>;
    /// Makes later commands wait for a marker of another queue.
    fn hold_until(&mut self, marker: &Arc<dyn Marker>) -> Result<()>;
    /// Has the device note the time at which the commands so far end.
    fn stamp(&mut self) -> Result<Arc<dyn Stamp>>;

    /// Runs a command between two stamps.
    ///
    /// # Safety
    /// As for [`Self::run`].
    unsafe fn run_timed(
        &mut self,
        command: &Command,
        origin: Origin,
    ) -> Result<[Arc<dyn Stamp>; 2]> {
        let start = self.stamp()?;
        // SAFETY: the caller's promise.
        unsafe { self.run(command, origin)? };
        Ok([start, self.stamp()?])
    }
    /// Since when it has held commands back, to send them with later ones.
    fn unsent_since(&self) -> Option<Instant> {
        None
    }
    /// The driver's own handle, where `interop` lends it.
    fn raw(&self) -> u64 {
        0
    }
}

/// A place in a queue.
pub trait Marker: Any + Send + Sync {
    fn is_reached(&self) -> Result<bool>;
    fn wait(&self) -> Result<()>;
}

/// A reading of the device's clock.
pub trait Stamp: Any + Send + Sync {
    /// The device must have passed both. It is zero if `self` came first.
    fn since(&self, start: &dyn Stamp) -> Result<Duration>;
}

/// What turns a kernel and its arguments into a command.
pub enum Engine {
    Cpu(Arc<Cpu>),
    Gpu(Box<Gpu>),
}

impl Engine {
    pub fn driver(&self) -> Arc<dyn Driver> {
        match self {
            Self::Cpu(cpu) => cpu.clone(),
            Self::Gpu(gpu) => gpu.driver.clone(),
        }
    }

    pub fn gpu(&self) -> Option<&Gpu> {
        match self {
            Self::Cpu(_) => None,
            Self::Gpu(gpu) => Some(gpu),
        }
    }
}
