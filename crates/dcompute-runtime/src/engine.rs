//! What a back end does for a [`Device`](crate::Device).

use crate::{Error, Result, Sampler, gpu::Driver};
use dcompute_abi::{image::ImageType, record::Entry};
use dcompute_manifest as manifest;
use std::{mem::MaybeUninit, sync::Arc, time::Duration};

/// Bytes that may include a value's padding.
pub type Bytes = [MaybeUninit<u8>];

pub fn bytes_of<T: Copy>(values: &[T]) -> &Bytes {
    // SAFETY: any memory is a valid run of `MaybeUninit<u8>`.
    unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

/// Every allocation is aligned to this, and its size is a multiple of it.
pub const GRANULE: usize = 16;

/// Streams are numbered in the order of their making.
pub type StreamId = usize;

/// The stream that every device starts with.
pub const MAIN_STREAM: StreamId = 0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    Device,
    /// In the host's memory, where the device can reach it.
    Pinned,
    /// Wherever the driver finds best for both.
    Unified,
}

pub struct Allocation {
    pub address: u64,
    /// Where the host sees it, unless it is placed on the device.
    pub host: *mut u8,
}

/// Every range must lie in one allocation, and not be empty.
pub trait Memory {
    /// The main stream zeroes it.
    fn allocate(&mut self, size: usize, placement: Placement) -> Result<Allocation>;
    /// No queued work may use the allocation.
    fn free(&mut self, address: u64, size: usize);
    /// Waits for the stream.
    unsafe fn write(&mut self, stream: StreamId, address: u64, from: &Bytes) -> Result<()>;
    /// Waits for the stream.
    unsafe fn read(&mut self, stream: StreamId, address: u64, to: &mut Bytes) -> Result<()>;
    /// The ranges must not overlap.
    unsafe fn copy(&mut self, stream: StreamId, from: u64, to: u64, size: usize) -> Result<()>;
    /// The address must be aligned to a word.
    unsafe fn fill(
        &mut self,
        stream: StreamId,
        address: u64,
        words: usize,
        word: u32,
    ) -> Result<()>;
}

pub trait Streams {
    fn add_stream(&mut self) -> Result<()>;
    fn wait(&mut self, stream: StreamId) -> Result<()>;
    /// Returns a new event.
    fn record(&mut self, stream: StreamId) -> Result<u64>;
    /// Makes later work of `stream` wait.
    fn hold_until(&mut self, stream: StreamId, event: u64) -> Result<()>;
    fn is_reached(&mut self, event: u64) -> Result<bool>;
    /// Waits for both. It is zero if `end` came first.
    fn time_between(&mut self, start: u64, end: u64) -> Result<Duration>;
    fn forget(&mut self, event: u64);

    /// Makes later work of `stream` wait for all that `earlier` has now.
    fn order(&mut self, earlier: StreamId, stream: StreamId) -> Result<()> {
        if earlier == stream {
            return Ok(());
        }
        let event = self.record(earlier)?;
        let outcome = self.hold_until(stream, event);
        self.forget(event);
        outcome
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    ToImage,
    FromImage,
}

pub trait Images {
    /// Its texels must be written before they are read.
    fn create_image(&mut self, spec: &ImageSpec) -> Result<u64>;
    /// No queued work may use it.
    fn destroy_image(&mut self, image: u64);
    /// All the texels must fit at `address`, which is aligned to a granule.
    unsafe fn copy_image(
        &mut self,
        stream: StreamId,
        image: u64,
        address: u64,
        direction: Direction,
    ) -> Result<()>;
}

pub trait Queue: Memory + Streams + Images + Send {}

impl<Q: Memory + Streams + Images + Send> Queue for Q {}

/// What kernels have reported.
#[derive(Default)]
pub struct News {
    pub failure: Option<Error>,
    pub output: Vec<u8>,
    pub lost_lines: u32,
}

/// The sizes of a launch, once they are checked.
#[derive(Clone, Copy)]
pub struct Shape {
    pub extent: [usize; 3],
    pub block: [u32; 3],
    /// The shared memory that the launch-sized arrays take.
    pub shared_bytes: usize,
}

impl Shape {
    /// How many blocks cover the extent.
    pub fn blocks(&self) -> [u32; 3] {
        std::array::from_fn(|axis| self.extent[axis].div_ceil(self.block[axis] as usize) as u32)
    }
}

pub trait Engine: Send {
    fn queue(&mut self) -> &mut dyn Queue;
    /// The GPU's driver. The CPU has none.
    fn driver(&mut self) -> Option<&mut dyn Driver>;
    /// # Safety
    /// There must be one valid input per parameter.
    unsafe fn launch(
        &mut self,
        stream: StreamId,
        kernel: &Arc<Kernel>,
        shape: Shape,
        inputs: &[Input],
    ) -> Result<()>;
    /// Waits for `stream`, and tells whether any kernel has reported anything.
    fn has_news(&mut self, stream: StreamId) -> Result<bool>;
    /// Waits for the main stream; the others must be idle. After a failure, launches do nothing until
    /// this is called.
    fn take_news(&mut self) -> Result<News>;
}

/// One kernel in all its forms.
pub struct Kernel {
    /// The same whenever this kernel of this host crate is loaded.
    pub identity: (usize, usize),
    pub description: manifest::Kernel,
    pub files: &'static [(&'static str, &'static [u8])],
    /// Those of the files that hold constants.
    pub data: Arc<[manifest::DataFile]>,
    pub native: Entry,
    /// Whether the float methods that `native` calls may be those of `std`.
    pub sees_std: bool,
}

impl Kernel {
    pub fn refusal(&self, reason: String) -> Error {
        Error::Launch { kernel: self.description.name.clone(), reason }
    }

    pub fn file(&self, name: &str) -> Result<&'static [u8]> {
        let file = self.files.iter().find(|(known, _)| *known == name);
        let missing = || Error::Outdated { reason: format!("the host crate lacks `{name}`") };
        Ok(file.ok_or_else(missing)?.1)
    }
}

/// One argument.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    Value(&'a Bytes),
    Buffer { address: u64, length: usize },
    Shared { offset: usize, length: usize },
    Image { image: u64, size: [usize; 3] },
}
