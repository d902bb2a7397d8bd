//! Working beside other libraries: the drivers' own handles, and kernels from other compilers.
//!
//! The runtime cannot see what is done through a raw handle. Call [`Device::synchronize`] before
//! another library uses a buffer, and let that library finish before the runtime uses it again; on
//! CUDA it is enough to queue both in one stream. The handles stay the runtime's to destroy.
//!
//! CUDA devices use the primary context, as cudarc, cuBLAS and NCCL do. So [`Slice::address`] is valid
//! there, and `CudaStream::upgrade_device_ptr` makes it a `CudaSlice`, which must be leaked afterwards.

use crate::engine::{Input, bytes_of};
use crate::gpu::{Binding, Dispatch};
use crate::resource::{Owned, Resource, Use};
use crate::{Backend, Buffer, Device, Error, Launch, Result, Slice, Stream};
use bytemuck::AnyBitPattern;
use dcompute_abi::launch::PUSH_CONSTANT_BYTES;
use dcompute_manifest::opencl::Argument;
use std::{ffi::c_void, mem::MaybeUninit, sync::PoisonError};

/// The handles of CUDA's driver API.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CudaHandles {
    /// The device's ordinal, which cudarc's `CudaContext::new` takes.
    pub ordinal: usize,
    /// The `CUcontext`.
    pub context: *mut c_void,
    /// The `CUstream`.
    pub stream: *mut c_void,
}

/// Vulkan's handles, as ash's `Handle::from_raw` takes them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct VulkanHandles {
    /// The `VkInstance`.
    pub instance: u64,
    /// The `VkPhysicalDevice`.
    pub physical_device: u64,
    /// The `VkDevice`.
    pub device: u64,
    /// The family of the queue that [`Device::with_vulkan_queue`] lends.
    pub queue_family: u32,
}

impl Device {
    /// The handles, if this is a Vulkan device.
    pub fn vulkan_handles(&self) -> Option<VulkanHandles> {
        Some(self.state().engine.driver()?.vulkan_handles()?.0)
    }

    /// Calls `action` with the `VkQueue`, if this is a Vulkan device. No Vulkan device of this runtime
    /// may be used meanwhile on the same thread, as the queue is locked.
    pub fn with_vulkan_queue<R>(&self, action: impl FnOnce(u64) -> R) -> Option<R> {
        let (_, queue) = self.state().engine.driver()?.vulkan_handles()?;
        let queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
        Some(action(*queue))
    }

    /// A buffer over memory that another library has allocated on this CUDA device. Dropping it waits
    /// for its launches, and frees nothing.
    ///
    /// # Safety
    /// The `length` elements at `address` must be aligned, and stay allocated until the buffer is
    /// dropped. No other buffer may cover them.
    pub unsafe fn borrow_cuda_memory<T: AnyBitPattern>(
        &self,
        address: u64,
        length: usize,
    ) -> Result<Buffer<T>> {
        match self.backend() {
            Backend::Cuda => {
                Ok(Buffer::over(Resource::new(self, Owned::Nothing).into(), address, length))
            }
            other => Err(Error::invalid(format!("a device on {other} cannot use CUDA's memory"))),
        }
    }

    /// Loads the entry point of a PTX module on CUDA, or of a SPIR-V module on Vulkan or OpenCL.
    ///
    /// # Safety
    /// The module must be valid. On Vulkan it may need only those features that our own modules do.
    pub unsafe fn load_foreign(&self, module: &[u8], entry: &str) -> Result<ForeignKernel> {
        let mut state = self.state();
        let absent =
            || Error::invalid(format!("the CPU back end cannot load the module of `{entry}`"));
        let handle = state.engine.driver().ok_or_else(absent)?.load(module, entry)?;
        Ok(ForeignKernel { device: self.clone(), handle, name: entry.into() })
    }
}

impl Stream {
    /// The handles, if this is a stream of a CUDA device.
    pub fn cuda_handles(&self) -> Option<CudaHandles> {
        self.device().state().engine.driver()?.cuda_handles(self.id())
    }
}

impl<T> Slice<T> {
    /// The `VkBuffer` that holds the elements and their offset in it, if they lie on a Vulkan device.
    /// It can be a storage buffer, and either side of a transfer.
    pub fn vulkan_buffer(&self) -> Option<(u64, u64)> {
        self.device().state().engine.driver()?.vulkan_buffer(self.address())
    }
}

/// A kernel that another compiler made. See [`Device::load_foreign`].
#[derive(Clone, Debug)]
pub struct ForeignKernel {
    device: Device,
    handle: usize,
    name: String,
}

/// One argument of a [`ForeignKernel`].
pub struct ForeignArgument<'a> {
    input: Input<'a>,
    align: usize,
    buffer: Option<(&'a Resource, Use)>,
    binding: Option<u32>,
}

impl<'a> ForeignArgument<'a> {
    /// Passes the bytes of `value`.
    pub fn value<T: Copy>(value: &'a T) -> Self {
        let input = Input::Value(bytes_of(std::slice::from_ref(value)));
        Self { input, align: align_of::<T>(), buffer: None, binding: None }
    }

    /// Passes the address of elements that the kernel only reads.
    pub fn buffer<T>(slice: &'a Slice<T>) -> Self {
        let input = Input::Buffer { address: slice.address(), length: slice.bytes() };
        Self { input, align: 8, buffer: Some((slice.resource(), Use::Read)), binding: None }
    }

    /// Passes the address of elements that the kernel may write.
    pub fn buffer_mut<T>(slice: &'a mut Slice<T>) -> Self {
        let slice = &*slice;
        Self { buffer: Some((slice.resource(), Use::Write)), ..Self::buffer(slice) }
    }

    /// On Vulkan, binds a buffer as the storage buffer `number` of set 0, and passes no address.
    pub fn binding(self, number: u32) -> Self {
        Self { binding: Some(number), ..self }
    }
}

impl ForeignKernel {
    /// Queues the kernel. The launch must give the block size that the kernel expects.
    ///
    /// On CUDA and OpenCL each argument is one parameter. On Vulkan those that are not bound are laid
    /// out as a C struct, in up to 128 bytes of push constants.
    ///
    /// # Safety
    /// The arguments must be what the kernel takes, and it must stay within their buffers. A bound
    /// buffer must not be empty, and must be aligned as the device wants storage buffers.
    pub unsafe fn launch(
        &self,
        launch: impl Into<Launch>,
        arguments: &[ForeignArgument],
    ) -> Result<()> {
        let refusal = |reason| Error::Launch { kernel: self.name.clone(), reason };
        let (launch, is_vulkan) = (launch.into(), self.device.backend() == Backend::Vulkan);
        let (stream, shape) = launch.plan(&self.device, None).map_err(refusal)?;
        let (mut parameters, mut fields, mut bindings) = (Vec::new(), Vec::new(), Vec::new());
        let mut listed = Vec::new();
        for argument in arguments {
            if let Some((resource, _)) = argument.buffer {
                self.device.check_owns("a buffer", &resource.device).map_err(refusal)?;
            }
            let bytes = match (&argument.input, argument.binding.filter(|_| is_vulkan)) {
                (&Input::Buffer { address, length }, Some(number)) => {
                    bindings.push((number, Binding::Buffer { address, size: length }));
                    continue;
                }
                (Input::Buffer { address, .. }, _) => bytes_of(std::slice::from_ref(address)),
                (Input::Value(bytes), None) => bytes,
                _ => return Err(refusal("only a buffer can have a binding".into())),
            };
            parameters
                .resize(parameters.len().next_multiple_of(argument.align), MaybeUninit::new(0));
            fields.push(parameters.len());
            listed.push(match argument.buffer {
                Some(_) => Argument::Address(parameters.len()),
                None => Argument::Value { offset: parameters.len(), size: bytes.len() },
            });
            parameters.extend(bytes);
        }
        if is_vulkan && parameters.len() > PUSH_CONSTANT_BYTES {
            let size = parameters.len();
            return Err(refusal(format!(
                "its arguments take {size} bytes, and the limit is {PUSH_CONSTANT_BYTES}"
            )));
        }
        if shape.extent.contains(&0) {
            return Ok(());
        }
        let mut state = self.device.state();
        let driver = state.engine.driver().expect("it loaded the kernel");
        let grid = shape.blocks();
        let most = driver.abilities().max_grid;
        if (0..3).any(|axis| grid[axis] > most[axis]) {
            return Err(refusal(format!("{grid:?} blocks are more than the limit of {most:?}")));
        }
        for (resource, kind) in arguments.iter().filter_map(|argument| argument.buffer) {
            resource.enlist(driver, stream, kind)?;
        }
        let (parameters, fields, bindings) = (&*parameters, &*fields, &*bindings);
        let dispatch = Dispatch {
            stream,
            grid,
            shape,
            is_ours: false,
            parameters,
            fields,
            bindings,
            arguments: &listed,
            shared_bytes: 0,
            uses_scratch: false,
        };
        // SAFETY: the caller's promise.
        unsafe { driver.dispatch(self.handle, dispatch) }
    }
}
