//! What is the same on every GPU: choosing a module, the parameter block and the panic record.

pub mod cuda;
#[cfg(test)]
mod tests;
pub mod vulkan;

use crate::engine::{Bytes, Engine, GRANULE, Input, Kernel, Queue, bytes_of};
use crate::{Error, Panic, Result};
use dcompute_abi::launch::{LaunchHeader, PanicRecord};
use dcompute_abi::manifest::{Constants, Module, Need, ParameterLayout};
use dcompute_abi::target::Target;
use std::{array, collections::HashMap, mem::MaybeUninit, sync::Arc};

/// What a device is and can do.
pub struct Properties {
    pub name: String,
    /// The newest target that it runs. It also runs older ones of the same kind.
    pub target: Target,
    pub lacks: Vec<Need>,
    pub max_block: [u32; 3],
    pub max_threads: u32,
    pub max_shared_bytes: usize,
    /// The most blocks in one dispatch.
    pub max_grid: [u32; 3],
}

pub trait Driver: Queue {
    fn properties(&self) -> &Properties;
    /// Compiles a module, and returns a handle to its entry point.
    fn load(&mut self, code: &[u8], entry: &str) -> Result<usize>;
    /// # Safety
    /// The parameters must be valid for the kernel.
    unsafe fn dispatch(&mut self, handle: usize, dispatch: Dispatch) -> Result<()>;
}

pub struct Dispatch<'a> {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// The parameter block, padded to whole words.
    pub parameters: &'a Bytes,
    /// Where each parameter of the entry point begins in it.
    pub fields: &'a [usize],
}

struct Loaded {
    kernel: Arc<Kernel>,
    handle: usize,
    constants: u64,
    layout: ParameterLayout,
    fields: Vec<usize>,
}

pub struct Gpu<D> {
    driver: D,
    panic_record: u64,
    /// That of the last launch; zero if the record is known to be clear.
    serial: u32,
    loaded: Vec<Loaded>,
    indices: HashMap<(usize, usize), usize>,
}

impl<D: Driver + 'static> Gpu<D> {
    /// Returns the device's name, and its engine.
    pub fn start(mut driver: D) -> Result<(String, Box<dyn Engine>)> {
        let panic_record = driver.allocate(size_of::<PanicRecord>().next_multiple_of(GRANULE))?;
        let name = driver.properties().name.clone();
        Ok((
            name,
            Box::new(Self {
                driver,
                panic_record,
                serial: 0,
                loaded: Vec::new(),
                indices: HashMap::new(),
            }),
        ))
    }

    fn load(&mut self, kernel: &Arc<Kernel>) -> Result<usize> {
        if let Some(&index) = self.indices.get(&kernel.identity) {
            return Ok(index);
        }
        let module =
            choose_module(kernel, self.driver.properties()).map_err(|why| kernel.refusal(why))?;
        let handle = self.driver.load(kernel.file(&module.file)?, &kernel.description.entry)?;
        let constants =
            module.constants.as_ref().map_or(Ok(0), |each| self.upload_constants(kernel, each))?;
        let layout = ParameterLayout::of(&kernel.description.parameters);
        let mut fields = vec![0];
        for (parameter, &offset) in kernel.description.parameters.iter().zip(&layout.offsets) {
            fields.extend((0..parameter.field_count()).map(|field| offset + 8 * field));
        }
        self.indices.insert(kernel.identity, self.loaded.len());
        self.loaded.push(Loaded { kernel: kernel.clone(), handle, constants, layout, fields });
        Ok(self.loaded.len() - 1)
    }

    fn upload_constants(&mut self, kernel: &Kernel, constants: &Constants) -> Result<u64> {
        let mut bytes = kernel.file(&constants.file)?.to_vec();
        let base =
            self.driver.allocate((bytes.len() + constants.align).next_multiple_of(GRANULE))?;
        let address = base.next_multiple_of(constants.align as u64);
        for &offset in &constants.relocations {
            let word = bytes.get_mut(offset..).and_then(<[u8]>::first_chunk_mut);
            let word = word.ok_or_else(|| Error::Outdated {
                reason: format!("`{}` is damaged", constants.file),
            })?;
            *word = u64::from_le_bytes(*word).wrapping_add(address).to_le_bytes();
        }
        // SAFETY: the allocation has room for the bytes at any alignment.
        unsafe { self.driver.write(address, bytes_of(&bytes))? };
        Ok(address)
    }
}

/// The newest module that the device runs, or why there is none.
fn choose_module<'a>(kernel: &'a Kernel, device: &Properties) -> Result<&'a Module, String> {
    let Properties { name, target, max_block, max_threads, max_shared_bytes, .. } = device;
    let fits = |module: &&Module| {
        std::mem::discriminant(&module.target) == std::mem::discriminant(target)
            && module.target <= *target
    };
    let module = kernel.description.modules.iter().filter(fits).max_by_key(|module| module.target);
    let module = module.ok_or_else(|| {
        format!("it has no module that {name} runs; build for the target `{target}` or an older version of it")
    })?;
    let block = kernel.description.block;
    if let Some(need) = module.needs.iter().find(|need| device.lacks.contains(need)) {
        Err(format!("it needs {need}, which {name} lacks"))
    } else if block.iter().product::<u32>() > *max_threads
        || (0..3).any(|axis| block[axis] > max_block[axis])
    {
        Err(format!(
            "its block of {block:?} threads is past the limit of {name}: {max_threads} in all, and {max_block:?} per axis"
        ))
    } else if module.shared_bytes > *max_shared_bytes {
        Err(format!(
            "it needs {} bytes of shared memory, and {name} has {max_shared_bytes}",
            module.shared_bytes
        ))
    } else {
        Ok(module)
    }
}

impl<D: Driver + 'static> Engine for Gpu<D> {
    fn queue(&mut self) -> &mut dyn Queue {
        &mut self.driver
    }

    unsafe fn launch(
        &mut self,
        kernel: &Arc<Kernel>,
        extent: [usize; 3],
        inputs: &[Input],
    ) -> Result<()> {
        let index = self.load(kernel)?;
        let Loaded { handle, constants, layout, fields, .. } = &self.loaded[index];
        let mut parameters = vec![MaybeUninit::new(0); layout.size.next_multiple_of(4)];
        let put = |parameters: &mut Bytes, offset: usize, bytes: &Bytes| {
            parameters[offset..][..bytes.len()].copy_from_slice(bytes)
        };
        for ((input, parameter), &offset) in
            inputs.iter().zip(&kernel.description.parameters).zip(&layout.offsets)
        {
            match *input {
                Input::Value(bytes) => put(&mut parameters, offset, bytes),
                Input::Buffer { address, length } => {
                    put(
                        &mut parameters,
                        offset,
                        bytes_of(&[address, length as u64][..parameter.field_count()]),
                    );
                }
            }
        }
        self.serial = self.serial % u32::MAX + 1;
        let (block, most) = (kernel.description.block, self.driver.properties().max_grid);
        let blocks: [u32; 3] =
            array::from_fn(|axis| extent[axis].div_ceil(block[axis] as usize) as u32);
        let starts = |axis: usize| (0..blocks[axis]).step_by(most[axis] as usize);
        for first_block in
            starts(2).flat_map(|z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z])))
        {
            let header = LaunchHeader {
                panic_record: self.panic_record,
                constants: *constants,
                extent_x: extent[0] as u64,
                extent_yz: [extent[1] as u32, extent[2] as u32],
                first_block,
                serial: self.serial,
                kernel: index as u64,
            };
            put(&mut parameters, 0, bytes_of(&[header]));
            let grid = array::from_fn(|axis| (blocks[axis] - first_block[axis]).min(most[axis]));
            // SAFETY: the caller's promise.
            unsafe {
                self.driver
                    .dispatch(*handle, Dispatch { grid, block, parameters: &parameters, fields })?
            };
        }
        Ok(())
    }

    fn take_panic(&mut self) -> Result<Option<Panic>> {
        if self.serial == 0 {
            return self.driver.wait().map(|()| None);
        }
        let mut record = PanicRecord::default();
        // SAFETY: the allocation holds one record, whose fields take any bits.
        unsafe {
            let bytes =
                std::slice::from_raw_parts_mut((&raw mut record).cast(), size_of::<PanicRecord>());
            self.driver.read(self.panic_record, bytes)?;
            if record.serial != 0 {
                self.driver.write(self.panic_record, bytes_of(&[PanicRecord::default()]))?;
            }
        }
        self.serial = 0;
        let Some(loaded) = self.loaded.get(record.kernel as usize).filter(|_| record.serial != 0)
        else {
            return Ok(None);
        };
        let description = &loaded.kernel.description;
        Ok(Some(Panic {
            kernel: description.name.clone(),
            message: description.panics.message(record.message, &record.values),
            location: description.panics.locations.get(record.location as usize).cloned(),
            thread: record.thread.map(|position| position as usize),
        }))
    }
}
