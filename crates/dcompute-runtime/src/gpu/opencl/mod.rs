//! OpenCL 2.1 and later, with modules in SPIR-V.

mod devices;
mod images;
mod memory;
mod stack;
mod streams;

use super::{Abilities, Binding, Discover, Dispatch, Driver};
use crate::engine::{Bytes, Memory, Streams};
use crate::{Backend, Error, Properties, Result};
use dcompute_manifest::opencl::Argument;
use devices::Usable;
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_ONLY, ClMem};
use opencl3::{command_queue::CommandQueue, context::Context, event::Event, program::Program};
use std::collections::{BTreeMap, HashMap};
use std::{array, mem::MaybeUninit, ptr};

pub struct OpenCl {
    usable: &'static Usable,
    streams: Vec<CommandQueue>,
    entries: Vec<Entry>,
    /// The size of each, by its address.
    allocations: BTreeMap<u64, usize>,
    images: HashMap<u64, images::Image>,
    events: HashMap<u64, Event>,
    context: Context,
}

// SAFETY: every call is thread-safe but those that set a kernel's arguments, which take `&mut self`.
unsafe impl Send for OpenCl {}

struct Entry {
    name: String,
    kernel: Kernel,
    /// It may be less than the device's limit.
    max_threads: usize,
}

fn failure(error: impl std::fmt::Display) -> Error {
    Error::Driver { backend: Backend::OpenCl, reason: error.to_string() }
}

impl Discover for OpenCl {
    fn list() -> Result<Vec<Properties>, String> {
        Ok(devices::all()?.iter().map(|usable| usable.properties.clone()).collect())
    }

    fn objections() -> Vec<String> {
        devices::survey().map(|survey| survey.objections.clone()).unwrap_or_default()
    }

    fn open(index: usize) -> Result<Self, String> {
        let usable = devices::all()?.iter().find(|usable| usable.properties.index == index);
        let usable = usable.expect("the list never changes");
        let mut opened = Self {
            usable,
            streams: Vec::new(),
            entries: Vec::new(),
            allocations: BTreeMap::new(),
            images: HashMap::new(),
            events: HashMap::new(),
            context: Context::from_device(&usable.device)?,
        };
        opened.add_stream().map_err(|error| error.to_string())?;
        Ok(opened)
    }
}

impl OpenCl {
    /// Gives the buffer that it made, if any, which must live until the kernel is queued.
    ///
    /// # Safety
    /// `argument` must be what the kernel takes at `position`.
    unsafe fn set_argument(
        &self,
        kernel: &Kernel,
        position: u32,
        argument: Argument,
        Dispatch { parameters, bindings, shared_bytes, .. }: &Dispatch,
    ) -> opencl3::Result<Option<Buffer<u8>>> {
        let image = |index| match bindings.iter().find(|(number, _)| *number as usize == index) {
            Some((_, Binding::Image(image))) => &self.images[image],
            _ => unreachable!("every image is bound"),
        };
        // SAFETY: the caller's promise. The driver copies each value before it returns.
        unsafe {
            match argument {
                Argument::Value { offset, size } => {
                    let (mut padded, mut bytes): ([_; 8], &Bytes) =
                        ([MaybeUninit::new(0); 8], &parameters[offset..]);
                    if bytes.len() < size {
                        padded[..bytes.len()].copy_from_slice(bytes);
                        bytes = &padded;
                    }
                    set_kernel_arg(kernel.get(), position, size, bytes[..size].as_ptr().cast())?
                }
                Argument::Address(offset) => {
                    let address = parameters[offset..][..8].as_ptr().cast::<u64>().read_unaligned();
                    kernel.set_arg_svm_pointer(position, memory::pointer(address))?
                }
                Argument::Block => {
                    let (flags, start) =
                        (CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, parameters.as_ptr());
                    let block = Buffer::create(
                        &self.context,
                        flags,
                        parameters.len(),
                        start.cast_mut().cast(),
                    )?;
                    kernel.set_arg(position, &block.get())?;
                    return Ok(Some(block));
                }
                Argument::Image(index) => kernel.set_arg(position, &image(index).memory.get())?,
                Argument::Sampler(index) => {
                    let sampler = image(index).sampler.as_ref().expect("a texture has one");
                    kernel.set_arg(position, &sampler.get())?
                }
                // The size must not be zero.
                Argument::Shared => {
                    kernel.set_arg_local_buffer(position, (*shared_bytes).max(8))?
                }
            }
        }
        Ok(None)
    }
}

impl Drop for OpenCl {
    fn drop(&mut self) {
        if self.streams.iter().all(|stream| stream.finish().is_ok()) {
            self.allocations.clone().into_keys().for_each(|address| self.free(address, 0));
        }
    }
}

impl Driver for OpenCl {
    fn abilities(&self) -> &Abilities {
        &self.usable.abilities
    }

    fn load(&mut self, code: &[u8], entry: &str) -> Result<usize> {
        if !is_whole_module(code) || entry.contains('\0') {
            return Err(Error::invalid(format!("the module of `{entry}` is not whole SPIR-V")));
        }
        let device = self.usable.device.id();
        let refused = |error| failure(format!("it cannot load `{entry}`: {error}"));
        let mut program = Program::create_from_il(&self.context, code).map_err(refused)?;
        program.build(&[device], "").map_err(|error| {
            let log = program.get_build_log(device).unwrap_or_default();
            failure(format!("it cannot compile `{entry}`: {error}\n{log}").trim_end())
        })?;
        let kernel = Kernel::create(&program, entry).map_err(refused)?;
        let max_threads = kernel.get_work_group_size(device).map_err(refused)?;
        self.entries.push(Entry { name: entry.into(), kernel, max_threads });
        Ok(self.entries.len() - 1)
    }

    fn constant_bank(&mut self, _: usize, _: &str) -> Result<Option<u64>> {
        Ok(None)
    }

    fn image_argument(&self, _: u64, index: usize) -> u64 {
        index as u64
    }

    fn check_block(
        &self,
        handle: usize,
        block: [u32; 3],
        private_bytes: usize,
    ) -> Result<(), String> {
        let (threads, most) =
            (block.iter().product::<u32>() as usize, self.entries[handle].max_threads);
        let device = &self.usable.properties.name;
        if threads > most {
            return Err(format!(
                "its block has {threads} threads, and {device} has room for {most} of them"
            ));
        }
        match self.usable.max_block_locals {
            Some(room) if threads * private_bytes > room => Err(format!(
                "each of a block's {threads} threads has {private_bytes} bytes of locals, and {device} \
                 has {room} bytes of stack for them all; use a smaller block, or raise `ulimit -s`"
            )),
            _ => Ok(()),
        }
    }

    unsafe fn dispatch(&mut self, handle: usize, dispatch: Dispatch) -> Result<()> {
        let Entry { name, kernel, .. } = &self.entries[handle];
        let block = dispatch.shape.block.map(|side| side as usize);
        let extent: [_; 3] = array::from_fn(|axis| dispatch.grid[axis] as usize * block[axis]);
        let (stream, mut buffers) = (&self.streams[dispatch.stream], Vec::new());
        // SAFETY: the caller's promise. A queued command keeps its buffers alive.
        unsafe {
            for (position, &argument) in (0..).zip(dispatch.arguments) {
                let refused = |error| failure(format!("argument {position} of `{name}`: {error}"));
                buffers.extend(
                    self.set_argument(kernel, position, argument, &dispatch).map_err(refused)?,
                );
            }
            stream.enqueue_nd_range_kernel(
                kernel.get(),
                3,
                ptr::null(),
                extent.as_ptr(),
                block.as_ptr(),
                &[],
            )
        }
        .and_then(|_| stream.flush())
        .map_err(|error| failure(format!("it cannot launch `{name}`: {error}")))
    }
}

/// Whether `code` begins and ends as SPIR-V does. A driver may end the process if it does not.
fn is_whole_module(code: &[u8]) -> bool {
    const MAGIC: u32 = 0x0723_0203;
    const FUNCTION_END: u32 = 1 << 16 | 56;
    code.len().is_multiple_of(4)
        && code.starts_with(&MAGIC.to_le_bytes())
        && code.ends_with(&FUNCTION_END.to_le_bytes())
}
