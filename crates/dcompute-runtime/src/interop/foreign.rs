//! Kernels from other compilers.

use crate::command::Command;
use crate::engine::bytes_of;
use crate::gpu::{Binding, Call, Code, Module, Parameters, Variant};
use crate::kernel::Input;
use crate::resource::Use;
use crate::{Backend, Device, Error, Launch, Result, Slice, timeline::Access};
use dcompute_abi::launch::PUSH_CONSTANT_BYTES;
use dcompute_manifest::opencl::Argument;
use std::{fmt, mem::MaybeUninit, sync::Arc};

/// A kernel that another compiler made. See [`Device::load_foreign`].
#[derive(Clone)]
pub struct ForeignKernel {
    module: Arc<dyn Module>,
    name: String,
    device: Device,
}

impl Device {
    /// Loads the entry point of a PTX module on CUDA, or of a SPIR-V module on Vulkan or OpenCL.
    ///
    /// # Safety
    /// The module must be valid. On Vulkan it may need only those features that our own modules do.
    pub unsafe fn load_foreign(&self, module: &[u8], entry: &str) -> Result<ForeignKernel> {
        let absent =
            || Error::invalid(format!("the CPU back end cannot load the module of `{entry}`"));
        let module =
            self.scheduler().engine.gpu().ok_or_else(absent)?.load_foreign(module, entry)?;
        Ok(ForeignKernel { module, name: entry.into(), device: self.clone() })
    }
}

/// One argument of a [`ForeignKernel`].
pub struct ForeignArgument<'a> {
    input: Input<'a>,
    align: usize,
    buffer: Option<Use<'a>>,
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
        Self { input, align: 8, buffer: Some((slice.resource(), Access::Read)), binding: None }
    }

    /// Passes the address of elements that the kernel may write.
    pub fn buffer_mut<T>(slice: &'a mut Slice<T>) -> Self {
        let slice = &*slice;
        Self { buffer: Some((slice.resource(), Access::Write)), ..Self::buffer(slice) }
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
        let shape = launch.plan(&self.device, None).map_err(refusal)?;
        let target =
            launch.named_target().unwrap_or_else(|| self.device.main_target("a launch"))?;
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
        let gpu = self.device.scheduler().engine.gpu().expect("it loaded the kernel");
        let (grid, most) = (shape.blocks, gpu.driver.abilities().max_grid);
        if (0..3).any(|axis| grid[axis] > most[axis]) {
            return Err(refusal(format!("{grid:?} blocks are more than the limit of {most:?}")));
        }
        let variant = Variant::foreign(shape.block, &bindings);
        let code = Code {
            name: self.name.clone(),
            entry: self.module.clone().entry(&variant)?,
            fields,
            arguments: listed,
            shared_bytes: 0,
            exclusive: Vec::new(),
            own: None,
        };
        let magnitude = Call::magnitude(shape, arguments.iter().map(|argument| argument.input));
        let (code, parameters) = (Arc::new(code), Parameters::Long(parameters));
        let call = Call { code, shape, parameters, bindings, banks: Vec::new(), magnitude };
        let uses = arguments.iter().filter_map(|argument| argument.buffer);
        // SAFETY: the caller's promise.
        unsafe { self.device.submit(target, &[Command::Dispatch(call)], uses).map(drop) }
    }
}

impl fmt::Debug for ForeignKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` on {:?}", self.name, self.device)
    }
}
