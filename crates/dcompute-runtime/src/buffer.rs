//! Memory on a device.

use crate::command::{Command, Part, Route, Transfer};
use crate::engine::{Allocation, Bytes, GRANULE, Placement, bytes_of};
use crate::resource::{Owned, Resource, Use};
use crate::scheduler::{Mode, blocking};
use crate::stream::Target;
use crate::timeline::{Access, MAIN_STREAM, StreamId};
use crate::{Device, Error, Result};
use bytemuck::{AnyBitPattern, Pod};
use std::ops::{Deref, DerefMut};
use std::{fmt, iter, marker::PhantomData, mem::MaybeUninit, ptr, sync::Arc};

/// An array on a device. It dereferences to [`Slice`].
///
/// Dropping it does not wait. Its memory goes to the device's pool, which hands it out again after the
/// work that uses it.
pub struct Buffer<T> {
    region: Region,
    length: usize,
    elements: PhantomData<fn() -> T>,
}

/// Where a slice begins.
struct Region {
    resource: Arc<Resource>,
    address: u64,
}

/// Elements on a device. Launches take buffers as `&Slice<T>` or `&mut Slice<T>`.
// Unsized, so that no one can swap a view with another and outlive its borrow.
#[repr(C)]
pub struct Slice<T> {
    region: Region,
    elements: [PhantomData<fn() -> T>],
}

impl<T> Buffer<T> {
    pub(crate) fn over(resource: Arc<Resource>, address: u64, length: usize) -> Self {
        Self { region: Region { resource, address }, length, elements: PhantomData }
    }

    /// A buffer whose bytes may be anything, and its block. Work in `stream` may still use the block.
    pub(crate) fn allocate(
        device: &Device,
        length: usize,
        placement: Placement,
        stream: Option<StreamId>,
    ) -> Result<(Self, Allocation)> {
        let bytes = length as u128 * size_of::<T>() as u128;
        let slack = align_of::<T>().saturating_sub(GRANULE) as u128;
        if bytes + slack > isize::MAX as u128 / 2 {
            return Err(Error::OutOfMemory { bytes, code: None });
        }
        let size = (bytes + slack).max(1) as usize;
        let block =
            device.scheduler().allocate(size, placement, stream).map_err(|it| it.wanting(bytes))?;
        let resource =
            Resource::new(device, Owned::Memory(block.allocation), bytes as usize, &block.pending);
        let address = block.allocation.address.next_multiple_of(align_of::<T>() as u64);
        Ok((Self::over(resource, address, length), block.allocation))
    }

    /// A buffer that work in `target` will write before anything reads it.
    pub(crate) fn unwritten(device: &Device, target: Target, length: usize) -> Result<Self> {
        let stream = if let Target::Stream(stream) = target { Some(stream) } else { None };
        Ok(Self::allocate(device, length, Placement::Device, stream)?.0)
    }

    /// Forgets the elements from `length` on. Their memory stays with the buffer.
    pub(crate) fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
        if let Some(resource) = Arc::get_mut(&mut self.region.resource) {
            resource.bytes = self.length * size_of::<T>();
        }
    }

    /// Makes a buffer, and has `initialize` queue its contents. In a graph it gets them now and in each replay.
    fn initialized(
        device: &Device,
        target: Target,
        length: usize,
        initialize: impl Fn(&Self, Target, bool) -> Result<()>,
    ) -> Result<Self> {
        let stream = if let Target::Stream(stream) = target { stream } else { MAIN_STREAM };
        let (buffer, block) = Self::allocate(device, length, Placement::Device, Some(stream))?;
        initialize(&buffer, Target::Stream(stream), block.is_zeroed)?;
        if let Target::Graph(_) = target {
            initialize(&buffer, target, false)?;
        }
        Ok(buffer)
    }

    pub(crate) fn zeros(device: &Device, target: Target, length: usize) -> Result<Self> {
        Self::initialized(device, target, length, |buffer, target, is_zeroed| {
            // A block ends at a whole granule.
            let (address, words) = (buffer.address(), buffer.bytes().div_ceil(4));
            if is_zeroed || words == 0 {
                return Ok(());
            }
            let clear = [Command::Fill { address, words, word: 0 }];
            // SAFETY: the words lie in the buffer's block.
            unsafe { device.submit(target, &clear, iter::once(buffer.as_written())).map(drop) }
        })
    }

    pub(crate) fn upload(device: &Device, target: Target, values: &[T]) -> Result<Self>
    where
        T: Copy,
    {
        Self::initialized(device, target, values.len(), |buffer, target, _| {
            // SAFETY: the buffer is as long, and no one else has it yet.
            unsafe { write_bytes(buffer.as_written(), target, buffer.address(), bytes_of(values)) }
        })
    }
}

/// # Safety
/// The bytes must fit at `address` in the resource, which the caller must be entitled to write.
unsafe fn write_bytes(written: Use, target: Target, address: u64, bytes: &Bytes) -> Result<()> {
    let ((resource, access), device) = (written, &written.0.device);
    match target {
        _ if bytes.is_empty() => Ok(()),
        // SAFETY: the caller's promise.
        Target::Stream(stream) => unsafe {
            device
                .scheduler()
                .write(stream, Some((resource.usage, access)), address, bytes)
                .map(drop)
        },
        Target::Graph(_) => {
            let kept =
                Buffer::<MaybeUninit<u8>>::upload(device, Target::Stream(MAIN_STREAM), bytes)?;
            let copy = Transfer { from: kept.address(), to: address, size: bytes.len() };
            let uses = [(kept.resource(), Access::Read), written].into_iter();
            // SAFETY: the caller's promise, and the graph keeps the source.
            unsafe {
                device.submit(target, &[Command::Copy(copy, Route::OnDevice)], uses).map(drop)
            }
        }
    }
}

impl<T> Deref for Buffer<T> {
    type Target = Slice<T>;

    fn deref(&self) -> &Slice<T> {
        // SAFETY: a `Slice` is a `Region` followed by elements of no size.
        unsafe { &*(ptr::slice_from_raw_parts(&self.region, self.length) as *const Slice<T>) }
    }
}

impl<T> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut Slice<T> {
        // SAFETY: a `Slice` is a `Region` followed by elements of no size.
        unsafe {
            &mut *(ptr::slice_from_raw_parts_mut(&mut self.region, self.length) as *mut Slice<T>)
        }
    }
}

impl<T> Slice<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.elements.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.elements.is_empty()
    }

    /// The device that the elements lie on.
    pub fn device(&self) -> &Device {
        &self.resource().device
    }

    /// The first element's address on the device: a `CUdeviceptr`, a `VkDeviceAddress`, or on the CPU
    /// a pointer. See [`interop`](crate::interop).
    pub fn address(&self) -> u64 {
        self.region.address
    }

    pub(crate) fn resource(&self) -> &Arc<Resource> {
        &self.region.resource
    }

    pub(crate) fn bytes(&self) -> usize {
        self.len() * size_of::<T>()
    }

    /// The use that a write of all its elements makes of the resource.
    pub(crate) fn as_written(&self) -> Use<'_> {
        let is_whole = self.bytes() == self.resource().bytes;
        (self.resource(), if is_whole { Access::Overwrite } else { Access::Write })
    }

    fn check_length(&self, other: usize) -> Result<()> {
        match self.len() {
            own if own == other => Ok(()),
            own => Err(Error::invalid(format!("cannot copy between {own} elements and {other}"))),
        }
    }
}

impl<T: AnyBitPattern> Slice<T> {
    /// Copies the elements to the host. It waits for the work that uses the buffer, and for all that this
    /// thread has launched.
    ///
    /// If a launch that wrote them has failed or was skipped, this returns that error instead, once to each
    /// thread.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.device().check_not_recording("a read")?;
        blocking(self.download(Mode::Blocking))
    }

    /// As [`Self::to_vec`], as a future for any executor. It waits only for the work that writes the buffer.
    pub async fn to_vec_async(&self) -> Result<Vec<T>> {
        self.device().check_not_recording("a read")?;
        self.download(Mode::Async).await
    }

    /// As [`Self::to_vec`], but into `values`, which must be as long.
    pub fn read(&self, values: &mut [T]) -> Result<()> {
        self.check_read(values)?;
        // SAFETY: the lengths are equal, and any bits are a valid `T`.
        blocking(
            self.read_bytes(unsafe { bytes_at(values.as_mut_ptr(), self.len()) }, Mode::Blocking),
        )
    }

    /// As [`Self::to_vec_async`], but into `values`, which must be as long.
    pub async fn read_async(&self, values: &mut [T]) -> Result<()> {
        self.check_read(values)?;
        // SAFETY: the lengths are equal, and any bits are a valid `T`.
        let bytes = unsafe { bytes_at(values.as_mut_ptr(), self.len()) };
        self.read_bytes(bytes, Mode::Async).await
    }

    fn check_read(&self, values: &[T]) -> Result<()> {
        self.check_length(values.len()).and_then(|()| self.device().check_not_recording("a read"))
    }

    async fn download(&self, mode: Mode) -> Result<Vec<T>> {
        let mut values = Vec::<T>::new();
        values.try_reserve_exact(self.len()).map_err(|_| Error::no_room(self.bytes()))?;
        // SAFETY: there is room for `len` elements.
        let bytes = unsafe { bytes_at(values.as_mut_ptr(), self.len()) };
        self.read_bytes(bytes, mode).await?;
        // SAFETY: they are written, and any bits are a valid `T`.
        unsafe { values.set_len(self.len()) };
        Ok(values)
    }

    fn read_bytes(&self, to: &mut Bytes, mode: Mode) -> impl Future<Output = Result<()>> {
        // SAFETY: the callers pass as many bytes as the slice has.
        unsafe { self.device().scheduler().read(self.resource().usage, self.address(), to, mode) }
    }

    /// Overwrites the elements with `values`, which must be as many. It waits for the copy, and so for earlier
    /// launches; [`Stream::write`](crate::Stream::write) does not.
    pub fn write(&mut self, values: &[T]) -> Result<()> {
        self.write_in(self.device().main_target("a write")?, values)?;
        let scheduler = self.device().scheduler();
        let end = scheduler.lock().timeline.usages[self.resource().usage].write;
        blocking(scheduler.reach_all(end.as_slice(), Mode::Blocking))
    }

    pub(crate) fn write_in(&mut self, target: Target, values: &[T]) -> Result<()> {
        self.check_length(values.len())?;
        // SAFETY: the lengths are equal, and the slice is borrowed mutably.
        unsafe { write_bytes(self.as_written(), target, self.address(), bytes_of(values)) }
    }

    /// Queues a copy of `source`, which must be as long and lie on the same device.
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        self.copy_in(self.device().main_target("a copy")?, source)
    }

    pub(crate) fn copy_in(&mut self, target: Target, source: &Self) -> Result<()> {
        self.check_length(source.len())?;
        let (device, size) = (self.device(), self.bytes());
        device.check_owns("the source of the copy", source.device()).map_err(Error::invalid)?;
        let is_for_host = self.resource().is_shared_with_host();
        let route = match (source.resource().is_shared_with_host(), is_for_host) {
            _ if size == 0 => return Ok(()),
            (true, false) => Route::ToDevice(Part::First),
            (false, true) => Route::ToHost(Part::First),
            _ => Route::OnDevice,
        };
        let copy =
            Command::Copy(Transfer { from: source.address(), to: self.address(), size }, route);
        let uses = [(source.resource(), Access::Read), self.as_written()].into_iter();
        // SAFETY: the lengths are equal, and the borrows keep the ranges apart.
        let point = unsafe { device.submit(target, &[copy], uses)? };
        // With a marker here, `host()` need not wait for the stream's later work.
        let marked = point.filter(|_| matches!(route, Route::ToDevice(_)) || is_for_host);
        marked.map_or(Ok(()), |point| device.scheduler().lock().timeline.milestone(point).map(drop))
    }
}

/// # Safety
/// `start` must have room for `count` elements for as long as the result is used.
unsafe fn bytes_at<'a, T>(start: *mut T, count: usize) -> &'a mut Bytes {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts_mut(start.cast(), count * size_of::<T>()) }
}

impl<T: Pod> Slice<T> {
    /// Sets every element to `value`, after earlier launches.
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.fill_in(self.device().main_target("a fill")?, value)
    }

    pub(crate) fn fill_in(&mut self, target: Target, value: T) -> Result<()> {
        let (pattern, address, size) = (bytemuck::bytes_of(&value), self.address(), self.bytes());
        if size == 0 {
            return Ok(());
        }
        let byte = |at: usize| pattern[at % pattern.len()];
        let repeats_one_word = (0..pattern.len()).all(|at| byte(at) == byte(at + 4));
        let commands = if repeats_one_word && (address | size as u64).is_multiple_of(4) {
            vec![Command::Fill {
                address,
                words: size / 4,
                word: u32::from_le_bytes([0, 1, 2, 3].map(byte)),
            }]
        } else {
            // SAFETY: the slice has at least one element, and is borrowed mutably.
            unsafe {
                write_bytes((self.resource(), Access::Write), target, address, bytes_of(pattern))?
            };
            // Each copy doubles what is filled.
            let filled = iter::successors(Some(pattern.len()), |done| Some(2 * done));
            let copy = |done: usize| Transfer {
                from: address,
                to: address + done as u64,
                size: done.min(size - done),
            };
            filled
                .take_while(|&done| done < size)
                .map(|done| Command::Copy(copy(done), Route::OnDevice))
                .collect()
        };
        // SAFETY: all ranges lie within the slice, and each copy's two are apart.
        unsafe { self.device().submit(target, &commands, iter::once(self.as_written())).map(drop) }
    }
}

impl<T> fmt::Debug for Slice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}; {}] on {}", std::any::type_name::<T>(), self.len(), self.device().backend())
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
