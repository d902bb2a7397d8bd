//! Turns a launch into a command, and loads the module for it when that is first needed.
//!
//! A launch finds what it needs under one short lock. Compiling takes only a lock of that one module, so that
//! threads which want the same kernel compile it once, and no other thread waits.

use super::call::{Call, Code, OwnCode};
use super::choice::Choice;
use super::constants::Uploads;
use super::{GpuDriver, Module, Variant, report, tensor_maps};
use crate::command::{Command, Reports};
use crate::kernel::{Input, Kernel, Shape};
use crate::{Properties, Result, lock, scheduler::Scheduler};
use dcompute_abi::launch::{SCRATCH_BYTES, SHARED_GRANULE};
use dcompute_abi::record::ParameterKind;
use dcompute_manifest::opencl::{arguments, entry_point};
use dcompute_manifest::{self as manifest, ParameterLayout, constant_symbol, target::Target};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex};

/// The index of a kernel's module, the block, and the bytes of launch-sized shared memory.
type CodeKey = (usize, [u32; 3], usize);

/// A module, once some thread has loaded it.
type Slot = Arc<Mutex<Option<Arc<dyn Module>>>>;

/// What a device knows of one kernel.
struct Known {
    kernel: Arc<Kernel>,
    /// Its position among the device's kernels.
    number: u32,
    choice: Choice,
    modules: Vec<Slot>,
    codes: FxHashMap<CodeKey, Arc<Code>>,
}

pub struct Gpu {
    /// By their identities.
    kernels: Mutex<FxHashMap<(usize, usize), Known>>,
    /// Queued work may use a foreign module after its handle is dropped.
    foreign: Mutex<Vec<Arc<dyn Module>>>,
    uploads: Uploads,
    pub driver: Arc<dyn GpuDriver>,
}

impl Gpu {
    pub fn new(driver: Arc<dyn GpuDriver>) -> Self {
        let uploads = Uploads::new(driver.clone());
        Self { kernels: Mutex::default(), foreign: Mutex::default(), uploads, driver }
    }

    pub fn load_foreign(&self, code: &[u8], entry: &str) -> Result<Arc<dyn Module>> {
        let module = self.driver.load(code, entry, None)?;
        lock(&self.foreign).push(module.clone());
        Ok(module)
    }

    pub fn prepare(
        &self,
        scheduler: &Scheduler,
        kernel: &Arc<Kernel>,
        shape: Shape,
        inputs: &[Input],
    ) -> Result<Command> {
        loop {
            let mut kernels = lock(&self.kernels);
            let number = kernels.len() as u32;
            let known = match kernels.entry(kernel.identity) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => place.insert(Known {
                    kernel: kernel.clone(),
                    number,
                    choice: Choice::new(
                        kernel,
                        &scheduler.properties.name,
                        self.driver.abilities(),
                        None,
                    )?,
                    modules: kernel.description.modules.iter().map(|_| Slot::default()).collect(),
                    codes: FxHashMap::default(),
                }),
            };
            let (index, reciprocals) = known.choice.module(kernel, shape, inputs);
            let key = (index, shape.block, shape.shared_bytes);
            if let Some(code) = known.codes.get(&key) {
                let mut call = Call::new(code.clone(), shape, inputs, reciprocals);
                drop(kernels);
                tensor_maps::add(&mut call, inputs, &*self.driver);
                return Ok(Command::Dispatch(call));
            }
            let (slot, number) = (known.modules[index].clone(), known.number);
            drop(kernels);
            self.add_code(scheduler, kernel, key, &slot, number)?;
        }
    }

    /// Compiles what `key` names. If the driver is too old for that module, it has an older one chosen instead.
    #[cold]
    fn add_code(
        &self,
        scheduler: &Scheduler,
        kernel: &Kernel,
        key: CodeKey,
        slot: &Slot,
        number: u32,
    ) -> Result<()> {
        let outcome = scheduler.with_room(|| self.compile(scheduler, kernel, key, slot, number));
        let mut kernels = lock(&self.kernels);
        let known = kernels.get_mut(&kernel.identity).expect("kernels are never forgotten");
        match outcome {
            Ok(code) => drop(known.codes.entry(key).or_insert(code.into())),
            Err(error) if self.driver.is_too_new(&error) => {
                let (device, refused) =
                    (&scheduler.properties.name, kernel.description.modules[key.0].target);
                known.choice = Choice::new(kernel, device, self.driver.abilities(), Some(refused))
                    .or(Err(error))?;
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn compile(
        &self,
        scheduler: &Scheduler,
        kernel: &Kernel,
        (index, block, launch_bytes): CodeKey,
        slot: &Slot,
        number: u32,
    ) -> Result<Code> {
        let description = &kernel.description.modules[index];
        let (shared_bytes, max_blocks) =
            check_limits(description, &scheduler.properties, block, launch_bytes)
                .map_err(|why| kernel.refusal(why))?;
        let module = self.load(kernel, description, slot)?;
        module.check_block(block).map_err(|why| kernel.refusal(why))?;
        let constants =
            description.constants.as_ref().map(|it| self.uploads.address(scheduler, kernel, it));
        let mut parameters = kernel.description.parameters.clone();
        parameters.extend(description.further_parameter());
        let layout = ParameterLayout::of(&parameters);
        let (mut fields, mut banks) = (vec![0], Vec::new());
        for (index, parameter) in parameters.iter().enumerate() {
            fields.extend(
                (0..parameter.field_count()).map(|field| layout.offsets[index] + 8 * field),
            );
            if parameter.kind == ParameterKind::Constant {
                let bank = module.constant_bank(&constant_symbol(index))?;
                banks.extend(bank.map(|address| (index, parameter.size, address)));
            }
        }
        Ok(Code {
            name: kernel.description.name.clone(),
            fields,
            arguments: arguments(&parameters),
            shared_bytes,
            exclusive: banks
                .first()
                .map(|bank| bank.2)
                .into_iter()
                .chain(module.scratch())
                .collect(),
            own: Some(OwnCode {
                number,
                constants: constants.transpose()?.unwrap_or(0),
                items_per_thread: description.items_per_thread.get(),
                layout,
                sizes: parameters.iter().map(|parameter| 8 * parameter.field_count()).collect(),
                banks,
                tensor_maps: Vec::from_iter(
                    description
                        .tensor_maps
                        .iter()
                        .map(|&index| (index, parameters[index + 1].size)),
                ),
                max_grid: self.driver.abilities().max_grid,
                max_blocks,
            }),
            entry: module.entry(&Variant::of(&kernel.description, block, launch_bytes))?,
        })
    }

    fn load(
        &self,
        kernel: &Kernel,
        description: &manifest::Module,
        slot: &Slot,
    ) -> Result<Arc<dyn Module>> {
        let mut slot = lock(slot);
        if let Some(module) = &*slot {
            return Ok(module.clone());
        }
        let entry = match description.target {
            Target::OpenCl { .. } => &entry_point(&kernel.description.entry),
            _ => &kernel.description.entry,
        };
        Ok(slot
            .insert(self.driver.load(kernel.file(&description.file)?, entry, Some(description))?)
            .clone())
    }

    /// What the bytes of a report say.
    pub fn read_report(&self, bytes: &[u8]) -> Reports {
        let kernels = lock(&self.kernels);
        report::read(bytes, |number| {
            kernels.values().find(|it| it.number == number).map(|it| &it.kernel.description)
        })
    }
}

/// Gives all the shared memory of a block, and how many blocks the scratch memory has room for, if they use it.
fn check_limits(
    module: &manifest::Module,
    Properties { name, max_shared_bytes, .. }: &Properties,
    block: [u32; 3],
    launch_bytes: usize,
) -> Result<(usize, Option<u32>), String> {
    let shared_bytes = match launch_bytes {
        0 => module.shared_bytes,
        more => module.shared_bytes.next_multiple_of(SHARED_GRANULE) + more,
    };
    if shared_bytes > *max_shared_bytes {
        return Err(format!(
            "it needs {shared_bytes} bytes of shared memory, and {name} has {max_shared_bytes}"
        ));
    }
    let locals = module.scratch_bytes.saturating_mul(block.iter().product::<u32>() as usize);
    match SCRATCH_BYTES.checked_div(locals) {
        Some(0) => {
            Err(format!("a block has {locals} bytes of locals, and the limit is {SCRATCH_BYTES}"))
        }
        room => Ok((shared_bytes, room.map(|blocks| blocks as u32))),
    }
}
