//! What is the same on every GPU: loading a module, and the parameter block.

mod choice;
mod constants;
#[cfg(feature = "cuda")]
pub mod cuda;
#[cfg(feature = "opencl")]
pub mod opencl;
mod output;
mod report;
#[cfg(test)]
mod tests;
#[cfg(feature = "vulkan")]
pub mod vulkan;

use crate::engine::*;
use crate::interop::{CudaHandles, VulkanHandles};
use crate::{Properties, Result};
use constants::Uploads;
use dcompute_abi::launch::{LaunchHeader, SCRATCH_BYTES, SHARED_GRANULE};
use dcompute_abi::{image::pack_size, record::ParameterKind};
use dcompute_manifest::opencl::{Argument, arguments, entry_point};
use dcompute_manifest::target::Target;
use dcompute_manifest::{Need, ParameterLayout, constant_symbol, guard::Guard};
use report::Mailbox;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex};
use std::{array, mem::MaybeUninit};

/// Which modules and dispatches a device takes.
#[derive(Clone)]
pub struct Abilities {
    /// The newest target that it runs. It also runs older ones of the same kind.
    pub target: Target,
    pub lacks: Vec<Need>,
    /// The most blocks in one dispatch.
    pub max_grid: [u32; 3],
}

/// Finds and opens a driver's devices.
pub trait Discover: Driver + Sized + 'static {
    /// At least one device, the preferred ones first, or why there is none.
    fn list() -> Result<Vec<Properties>, String>;
    /// Why each device that [`Self::list`] leaves out is unusable.
    fn objections() -> Vec<String>;
    /// Takes an index that [`Self::list`] gave.
    fn open(index: usize) -> Result<Self, String>;
}

/// One open device of a GPU's driver.
pub trait Driver: Queue {
    fn abilities(&self) -> &Abilities;
    /// Compiles a module, and returns a handle to its entry point.
    fn load(&mut self, code: &[u8], entry: &str) -> Result<usize>;
    /// The address of a module's variable in constant memory, if the driver has such memory.
    fn constant_bank(&mut self, handle: usize, symbol: &str) -> Result<Option<u64>>;
    /// What a kernel gets for `image` as its parameter at `index`.
    fn image_argument(&self, image: u64, index: usize) -> u64;
    /// Says why a block is too large for one kernel, though it is within the device's limits.
    fn check_block(
        &self,
        _handle: usize,
        _block: [u32; 3],
        _private_bytes: usize,
    ) -> Result<(), String> {
        Ok(())
    }
    /// # Safety
    /// The parameters must be valid for the kernel.
    unsafe fn dispatch(&mut self, handle: usize, dispatch: Dispatch) -> Result<()>;

    // The raw handles that `interop` lends. Each driver has only its own.
    fn cuda_handles(&self, _stream: StreamId) -> Option<CudaHandles> {
        None
    }
    /// With the `VkQueue`, under the lock that submissions take.
    fn vulkan_handles(&self) -> Option<(VulkanHandles, &'static Mutex<u64>)> {
        None
    }
    /// The `VkBuffer` that holds `address`, and the offset in it.
    fn vulkan_buffer(&self, _address: u64) -> Option<(u64, u64)> {
        None
    }
}

/// What a Vulkan descriptor refers to, or an OpenCL argument that is an image.
#[derive(Clone, Copy)]
pub enum Binding {
    Image(u64),
    Buffer { address: u64, size: usize },
}

pub struct Dispatch<'a> {
    pub stream: StreamId,
    pub grid: [u32; 3],
    pub shape: Shape,
    /// Whether our compiler made the module, so that its specialisation constants are the shape.
    pub is_ours: bool,
    /// The parameter block.
    pub parameters: &'a Bytes,
    /// Where each parameter of the entry point begins in it.
    pub fields: &'a [usize],
    pub bindings: &'a [(u32, Binding)],
    /// What an OpenCL entry point takes.
    pub arguments: &'a [Argument],
    /// The module's own shared memory and the launch-sized arrays together.
    pub shared_bytes: usize,
    /// Whether its threads keep locals in the device's scratch memory, which only Vulkan has.
    pub uses_scratch: bool,
}

struct Loaded {
    kernel: Arc<Kernel>,
    key: choice::Key,
    handle: usize,
    constants: u64,
    items_per_thread: u32,
    shared_bytes: usize,
    private_bytes: usize,
    scratch_bytes: usize,
    layout: ParameterLayout,
    fields: Vec<usize>,
    arguments: Vec<Argument>,
    /// The index of each `Constant<T>` parameter that has a bank of constant memory, and its address.
    banks: Vec<(usize, u64)>,
    /// The stream whose launch last used the banks.
    bank_user: StreamId,
}

pub struct Gpu<D> {
    driver: D,
    device: Properties,
    mailbox: Mailbox,
    loaded: Vec<Loaded>,
    /// Each module's index in `loaded`.
    indices: FxHashMap<choice::Key, usize>,
    verdicts: choice::Verdicts,
    uploads: Uploads,
    /// The last launch's parameter block, kept for its allocation.
    parameters: Vec<MaybeUninit<u8>>,
}

impl<D: Driver> Gpu<D> {
    pub fn start(mut driver: D, device: &Properties) -> Result<Self> {
        let mailbox = Mailbox::new(&mut driver)?;
        Ok(Self {
            driver,
            device: device.clone(),
            mailbox,
            loaded: Vec::new(),
            indices: FxHashMap::default(),
            verdicts: choice::Verdicts::default(),
            uploads: Uploads::default(),
            parameters: Vec::new(),
        })
    }

    /// Gives the index in `loaded` of the module that serves this launch best.
    fn load(&mut self, kernel: &Arc<Kernel>, shape: Shape, inputs: &[Input]) -> Result<usize> {
        let chosen = choice::module(
            kernel,
            &self.device.name,
            self.driver.abilities(),
            shape,
            inputs,
            &mut self.verdicts,
        );
        let (key, module) =
            chosen.map(|index| ((kernel.identity, index), &kernel.description.modules[index]))?;
        if let Some(&index) = self.indices.get(&key) {
            return Ok(index);
        }
        let entry = match module.target {
            Target::OpenCl { .. } => &entry_point(&kernel.description.entry),
            _ => &kernel.description.entry,
        };
        let handle = self.driver.load(kernel.file(&module.file)?, entry)?;
        let constants = match &module.constants {
            Some(constants) => self.uploads.address(&mut self.driver, kernel, constants)?,
            None => 0,
        };
        let mut parameters = kernel.description.parameters.clone();
        parameters.extend(module.guard.as_ref().and_then(Guard::parameter));
        let layout = ParameterLayout::of(&parameters);
        let (mut fields, mut banks) = (vec![0], Vec::new());
        for (index, parameter) in parameters.iter().enumerate() {
            fields.extend(
                (0..parameter.field_count()).map(|field| layout.offsets[index] + 8 * field),
            );
            if parameter.kind == ParameterKind::Constant {
                let bank = self.driver.constant_bank(handle, &constant_symbol(index))?;
                banks.extend(bank.map(|address| (index, address)));
            }
        }
        self.indices.insert(key, self.loaded.len());
        let (kernel, shared_bytes, bank_user) = (kernel.clone(), module.shared_bytes, MAIN_STREAM);
        self.loaded.push(Loaded {
            arguments: arguments(&parameters),
            kernel,
            key,
            handle,
            constants,
            items_per_thread: module.items_per_thread.get(),
            shared_bytes,
            private_bytes: module.private_bytes,
            scratch_bytes: module.scratch_bytes,
            layout,
            fields,
            banks,
            bank_user,
        });
        Ok(self.loaded.len() - 1)
    }
}

fn put(parameters: &mut Bytes, offset: usize, bytes: &Bytes) {
    parameters[offset..][..bytes.len()].copy_from_slice(bytes);
}

impl Loaded {
    /// The most blocks in one dispatch: what the device allows, and has the scratch memory for.
    fn largest_grid(&self, shape: Shape, allowed: [u32; 3]) -> Result<[u32; 3]> {
        let needed =
            self.scratch_bytes.saturating_mul(shape.block.iter().product::<u32>() as usize);
        let mut room = match SCRATCH_BYTES.checked_div(needed) {
            None => return Ok(allowed),
            Some(0) => {
                return Err(self.kernel.refusal(format!(
                    "a block has {needed} bytes of locals, and the limit is {SCRATCH_BYTES}"
                )));
            }
            Some(blocks) => blocks as u32,
        };
        Ok(array::from_fn(|axis| {
            let most = shape.blocks()[axis].clamp(1, allowed[axis].min(room));
            room /= most;
            most
        }))
    }

    /// Writes the parameter block, in whole words and with no header yet. Gives what has to be bound.
    fn pack(
        &self,
        driver: &impl Driver,
        inputs: &[Input],
        parameters: &mut Vec<MaybeUninit<u8>>,
    ) -> Vec<(u32, Binding)> {
        parameters.resize(self.layout.size.next_multiple_of(4), MaybeUninit::new(0));
        let mut bindings = Vec::new();
        for (index, (input, &offset)) in inputs.iter().zip(&self.layout.offsets).enumerate() {
            let words = match *input {
                Input::Value(bytes) => {
                    put(parameters, offset, bytes);
                    continue;
                }
                Input::Buffer { address, length } => [address, length as u64],
                Input::Shared { offset, length } => [offset as u64, length as u64],
                Input::Image { image, size } => {
                    bindings.push((index as u32, Binding::Image(image)));
                    [driver.image_argument(image, index), pack_size(size) as u64]
                }
            };
            let count = self.kernel.description.parameters[index].field_count();
            put(parameters, offset, bytes_of(&words[..count]));
        }
        bindings
    }

    /// # Safety
    /// The inputs must be valid, and no larger than their banks.
    unsafe fn fill_banks(
        &mut self,
        driver: &mut impl Driver,
        stream: StreamId,
        inputs: &[Input],
    ) -> Result<()> {
        for &(index, bank) in &self.banks {
            driver.order(self.bank_user, stream)?;
            self.bank_user = stream;
            if let Input::Buffer { address, length } = inputs[index]
                && let size @ 1.. = length * self.kernel.description.parameters[index].size
            {
                // SAFETY: the caller's promise.
                unsafe { driver.copy(stream, address, bank, size)? };
            }
        }
        Ok(())
    }
}

impl<D: Driver> Engine for Gpu<D> {
    fn queue(&mut self) -> &mut dyn Queue {
        &mut self.driver
    }

    fn driver(&mut self) -> Option<&mut dyn Driver> {
        Some(&mut self.driver)
    }

    unsafe fn launch(
        &mut self,
        stream: StreamId,
        kernel: &Arc<Kernel>,
        shape: Shape,
        inputs: &[Input],
    ) -> Result<()> {
        let index = self.load(kernel, shape, inputs)?;
        let (loaded, Properties { name, max_shared_bytes, .. }) =
            (&mut self.loaded[index], &self.device);
        let shared_bytes = match shape.shared_bytes {
            0 => loaded.shared_bytes,
            more => loaded.shared_bytes.next_multiple_of(SHARED_GRANULE) + more,
        };
        if shared_bytes > *max_shared_bytes {
            return Err(kernel.refusal(format!(
                "it needs {shared_bytes} bytes of shared memory, and {name} has {max_shared_bytes}"
            )));
        }
        let checked = self.driver.check_block(loaded.handle, shape.block, loaded.private_bytes);
        checked.map_err(|why| kernel.refusal(why))?;
        let most = loaded.largest_grid(shape, self.driver.abilities().max_grid)?;
        // SAFETY: the caller's promise.
        unsafe { loaded.fill_banks(&mut self.driver, stream, inputs)? };
        let parameters = &mut self.parameters;
        let bindings = loaded.pack(&self.driver, inputs, parameters);
        if let Some(&offset) = loaded.layout.offsets.get(inputs.len()) {
            put(parameters, offset, bytes_of(self.verdicts.reciprocals(loaded.key)));
        }
        let (serial, extent, blocks) = (self.mailbox.next_serial(), shape.extent, shape.blocks());
        let spans = [loaded.items_per_thread, 1, 1];
        let starts =
            |axis: usize| (0..blocks[axis]).step_by(most[axis] as usize * spans[axis] as usize);
        for first_block in
            starts(2).flat_map(|z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z])))
        {
            let header = LaunchHeader {
                report: self.mailbox.address,
                constants: loaded.constants,
                extent_x: extent[0] as u64,
                extent_yz: [extent[1] as u32, extent[2] as u32],
                first_block,
                serial,
                kernel: index as u64,
            };
            put(parameters, 0, bytes_of(&[header]));
            let grid = array::from_fn(|axis| {
                (blocks[axis] - first_block[axis]).div_ceil(spans[axis]).min(most[axis])
            });
            let (parameters, fields, bindings) = (&**parameters, &*loaded.fields, &*bindings);
            let dispatch = Dispatch {
                stream,
                grid,
                shape,
                is_ours: true,
                parameters,
                fields,
                bindings,
                arguments: &loaded.arguments,
                shared_bytes,
                uses_scratch: loaded.scratch_bytes > 0,
            };
            // SAFETY: the caller's promise.
            unsafe { self.driver.dispatch(loaded.handle, dispatch)? };
        }
        Ok(())
    }

    fn has_news(&mut self, stream: StreamId) -> Result<bool> {
        Ok(self.mailbox.status(&mut self.driver, stream)?.is_some())
    }

    fn take_news(&mut self) -> Result<News> {
        let kernel = |index: usize| Some(&self.loaded.get(index)?.kernel.description);
        self.mailbox.take(&mut self.driver, kernel)
    }
}
