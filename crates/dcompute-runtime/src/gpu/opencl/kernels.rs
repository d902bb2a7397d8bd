//! Compiles a module, and queues its kernel.

use super::{Opened, failure, images::Image};
use crate::engine::{Bytes, Opaque, own, pointer};
use crate::gpu::{Binding, Dispatch, Module, Variant};
use crate::{Error, Result, lock};
use dcompute_manifest::opencl::Argument;
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_ONLY, ClMem};
use opencl3::{command_queue::CommandQueue, event::Event, program::Program};
use std::sync::{Arc, Mutex};
use std::{array, ffi::c_void, mem::MaybeUninit, ptr};

pub struct Entry {
    /// It holds its arguments until it is queued.
    kernel: Mutex<Kernel>,
    /// It may be less than the device's limit.
    max_threads: usize,
    /// About how much memory a thread's locals take.
    private_bytes: usize,
    device: Arc<Opened>,
}

impl Entry {
    pub fn load(
        device: &Arc<Opened>,
        code: &[u8],
        entry: &str,
        private_bytes: usize,
    ) -> Result<Self> {
        if !is_whole_module(code) || entry.contains('\0') {
            return Err(Error::invalid(format!("the module of `{entry}` is not whole SPIR-V")));
        }
        let id = device.usable.device.id();
        let refused =
            |error| failure(error).explained(|why| format!("it cannot load `{entry}`: {why}"));
        let mut program = Program::create_from_il(&device.context, code).map_err(refused)?;
        program.build(&[id], "").map_err(|error| {
            let log = program.get_build_log(id).unwrap_or_default();
            failure(error).explained(|why| {
                format!("it cannot compile `{entry}`: {why}\n{log}").trim_end().into()
            })
        })?;
        let kernel = Kernel::create(&program, entry).map_err(refused)?;
        let max_threads = kernel.get_work_group_size(id).map_err(refused)?;
        Ok(Self { kernel: kernel.into(), max_threads, private_bytes, device: device.clone() })
    }

    /// # Safety
    /// The dispatch must be a valid one of this kernel.
    pub unsafe fn enqueue(&self, queue: &CommandQueue, dispatch: &Dispatch) -> Result<Event> {
        let (kernel, name, mut buffers) =
            (lock(&self.kernel), &dispatch.call.code.name, Vec::new());
        let block = dispatch.call.shape.block.map(|side| side as usize);
        let extent: [_; 3] = array::from_fn(|axis| dispatch.grid[axis] as usize * block[axis]);
        // SAFETY: the caller's promise. A queued command keeps its buffers alive.
        unsafe {
            for (position, &argument) in (0..).zip(&dispatch.call.code.arguments) {
                let refused = |error| {
                    failure(error)
                        .explained(|why| format!("argument {position} of `{name}`: {why}"))
                };
                buffers.extend(
                    self.set_argument(&kernel, position, argument, dispatch).map_err(refused)?,
                );
            }
            queue.enqueue_nd_range_kernel(
                kernel.get(),
                3,
                ptr::null(),
                extent.as_ptr(),
                block.as_ptr(),
                &[],
            )
        }
        .map_err(|error| {
            failure(error).explained(|why| format!("it cannot launch `{name}`: {why}"))
        })
    }

    /// Gives the buffer that it made, if any, which must live until the kernel is queued.
    ///
    /// # Safety
    /// `argument` must be what the kernel takes at `position`.
    unsafe fn set_argument(
        &self,
        kernel: &Kernel,
        position: u32,
        argument: Argument,
        Dispatch { call, parameters, .. }: &Dispatch,
    ) -> opencl3::Result<Option<Buffer<u8>>> {
        let image = |index| match call.bindings.iter().find(|(number, _)| *number as usize == index)
        {
            Some((_, Binding::Image(image))) => own::<Image>(&**image),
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
                    kernel.set_arg_svm_pointer(position, pointer::<c_void>(address))?
                }
                Argument::Block => {
                    let (flags, start) =
                        (CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, parameters.as_ptr());
                    let block = Buffer::create(
                        &self.device.context,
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
                    kernel.set_arg_local_buffer(position, call.code.shared_bytes.max(8))?
                }
            }
        }
        Ok(None)
    }
}

impl Module for Entry {
    fn entry(self: Arc<Self>, _: &Variant) -> Result<Arc<Opaque>> {
        Ok(self)
    }

    fn check_block(&self, block: [u32; 3]) -> Result<(), String> {
        let Self { max_threads: most, private_bytes, .. } = *self;
        let (threads, usable) = (block.iter().product::<u32>() as usize, self.device.usable);
        let device = &usable.properties.name;
        if threads > most {
            return Err(format!(
                "its block has {threads} threads, and {device} has room for {most} of them"
            ));
        }
        match usable.max_block_locals {
            Some(room) if threads * private_bytes > room => Err(format!(
                "each of a block's {threads} threads has {private_bytes} bytes of locals, and {device} \
                 has {room} bytes of stack for them all; use a smaller block, or raise `ulimit -s`"
            )),
            _ => Ok(()),
        }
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
