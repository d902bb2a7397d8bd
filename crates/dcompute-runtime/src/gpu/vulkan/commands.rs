//! Records steps in a command buffer. Each sees the writes of all before it.

use super::durations::{self, Nanoseconds};
use super::{Context, failure, heap::OwnBuffer, images::Image, pipelines::Pipeline};
use crate::Result;
use crate::command::Transfer;
use crate::engine::{Bytes, Opaque, bytes_of, own};
use crate::gpu::{Binding, Dispatch, Step};
use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};
use dcompute_abi::launch::{MAX_PARAMETER_BYTES, PUSH_CONSTANT_BYTES};
use std::{mem::MaybeUninit, slice, sync::Arc};

const ANY_WORK: Stage = Stage::from_raw(Stage::COMPUTE_SHADER.as_raw() | Stage::TRANSFER.as_raw());
/// With `MEMORY_WRITE` and `MEMORY_READ`, a barrier takes NVIDIA's GPUs nearly three times as long.
const ANY_WRITE: Access =
    Access::from_raw(Access::SHADER_WRITE.as_raw() | Access::TRANSFER_WRITE.as_raw());

/// Where command buffers that run one after another come from. No queued work may use them when it is dropped.
pub struct Source {
    pool: vk::CommandPool,
    /// Holds a parameter block that is too long to push.
    pub long_parameters: OwnBuffer,
    pub context: &'static Context,
}

impl Source {
    pub fn new(heap: &Arc<super::Heap>) -> Result<Self> {
        let (context, long_parameters) = (heap.context, OwnBuffer::new(heap, MAX_PARAMETER_BYTES)?);
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(context.physical.queue_family);
        // SAFETY: the device has this family.
        let pool = unsafe { context.device.create_command_pool(&info, None) }.map_err(failure)?;
        Ok(Self { pool, long_parameters, context })
    }

    /// Begins a primary command buffer for one submit, or a secondary one for any number. `spare` is one of that
    /// level that has finished.
    pub fn begin(
        &mut self,
        level: vk::CommandBufferLevel,
        spare: Option<vk::CommandBuffer>,
    ) -> Result<List> {
        let request = vk::CommandBufferAllocateInfo::default()
            .command_pool(self.pool)
            .level(level)
            .command_buffer_count(1);
        let (info, inherited) = (vk::CommandBufferBeginInfo::default(), Default::default());
        let info = match level {
            vk::CommandBufferLevel::PRIMARY => {
                info.flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT)
            }
            _ => info
                .flags(vk::CommandBufferUsageFlags::SIMULTANEOUS_USE)
                .inheritance_info(&inherited),
        };
        let device = &self.context.device;
        // SAFETY: the pool is borrowed mutably, and beginning a command buffer again resets it.
        unsafe {
            let allocate = || device.allocate_command_buffers(&request).map(|lists| lists[0]);
            let handle = spare.map_or_else(allocate, Ok).map_err(failure)?;
            device.begin_command_buffer(handle, &info).map_err(failure)?;
            Ok(List { handle, last_pipeline: None, kept: Vec::new(), context: self.context })
        }
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        // SAFETY: no queued work uses its command buffers.
        unsafe { self.context.device.destroy_command_pool(self.pool, None) }
    }
}

/// What is known of the time that a step will take.
#[derive(Clone, Copy)]
pub enum Guess {
    About(Nanoseconds),
    /// It is a dispatch, whose time is to be kept under this key.
    Unknown(u32),
}

impl Guess {
    #[inline(always)]
    pub fn of(step: &Step, context: &Context) -> Self {
        Self::About(match *step {
            Step::Dispatch(Dispatch { call, grid, .. }) => {
                let key = context.generation.key(call.magnitude, grid);
                return own::<Pipeline>(&*call.code.entry)
                    .guesses
                    .get(key)
                    .map_or(Self::Unknown(key), Self::About);
            }
            Step::Copy(Transfer { size, .. }) => durations::of_transfer(size),
            Step::Fill { words, .. } => durations::of_transfer(4 * words),
            Step::CopyImage { image, .. } => durations::of_transfer(own::<Image>(image).bytes()),
            Step::Fetch(_) => durations::of_transfer(0),
            Step::Replay(_) => unreachable!("a graph's parts have their own guesses"),
        })
    }
}

/// A command buffer. Its methods need it to be recording, and its source not to be in use on another thread.
pub struct List {
    pub handle: vk::CommandBuffer,
    /// That of the last command, if it was a dispatch.
    last_pipeline: Option<vk::Pipeline>,
    /// What must last until it has run.
    pub kept: Vec<Arc<Opaque>>,
    context: &'static Context,
}

impl List {
    #[inline]
    unsafe fn barrier(&self, [after, before]: [Stage; 2], [writes, accesses]: [Access; 2]) {
        let device = &self.context.device;
        // SAFETY: the list is recording.
        unsafe {
            // A driver would only translate the older call into this one.
            if self.context.physical.has_barrier2 {
                let [after, before] =
                    [after, before].map(|it| vk::PipelineStageFlags2::from_raw(it.as_raw().into()));
                let [writes, accesses] =
                    [writes, accesses].map(|it| vk::AccessFlags2::from_raw(it.as_raw().into()));
                let memory =
                    vk::MemoryBarrier2::default().src_stage_mask(after).dst_stage_mask(before);
                let memory = [memory.src_access_mask(writes).dst_access_mask(accesses)];
                device.cmd_pipeline_barrier2(
                    self.handle,
                    &vk::DependencyInfo::default().memory_barriers(&memory),
                )
            } else {
                let memory = [vk::MemoryBarrier::default()
                    .src_access_mask(writes)
                    .dst_access_mask(accesses)];
                device.cmd_pipeline_barrier(
                    self.handle,
                    after,
                    before,
                    Default::default(),
                    &memory,
                    &[],
                    &[],
                )
            }
        }
    }

    /// Orders the next command, which runs `pipeline` if it is a dispatch, after all earlier ones.
    #[inline]
    unsafe fn separate(&mut self, pipeline: Option<vk::Pipeline>) {
        let last = std::mem::replace(&mut self.last_pipeline, pipeline);
        let (stages, accesses) = match last.and(pipeline) {
            Some(_) => (
                Stage::COMPUTE_SHADER,
                [Access::SHADER_WRITE, Access::SHADER_READ | Access::SHADER_WRITE],
            ),
            None => {
                (ANY_WORK, [ANY_WRITE, ANY_WRITE | Access::SHADER_READ | Access::TRANSFER_READ])
            }
        };
        // SAFETY: the list is recording.
        unsafe {
            self.barrier([stages; 2], accesses);
            if let Some(pipeline) = pipeline.filter(|_| pipeline != last) {
                self.context.device.cmd_bind_pipeline(
                    self.handle,
                    vk::PipelineBindPoint::COMPUTE,
                    pipeline,
                )
            }
        }
    }

    /// # Safety
    /// The step must be valid, and `source` be the list's.
    #[inline]
    pub unsafe fn record(&mut self, step: &Step, source: &Source) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match step {
                Step::Dispatch(dispatch) => {
                    return self.dispatch(dispatch, &source.long_parameters);
                }
                other => self.transfer(other, source),
            }
        }
        Ok(())
    }

    unsafe fn transfer(&mut self, step: &Step, source: &Source) {
        let (device, list, heap) =
            (&self.context.device, self.handle, &source.long_parameters.heap);
        // SAFETY: the caller's promise.
        unsafe {
            let copy = |&Transfer { from, to, size }| {
                let [(source, src_offset), (target, dst_offset)] =
                    [from, to].map(|it| heap.locate(it));
                let region = vk::BufferCopy { src_offset, dst_offset, size: size as u64 };
                device.cmd_copy_buffer(list, source, target, &[region])
            };
            self.separate(None);
            match *step {
                Step::Copy(ref transfer) => copy(transfer),
                Step::Fetch(ref transfers) => {
                    transfers.iter().filter(|it| it.size > 0).for_each(copy)
                }
                Step::Fill { address, words, word } => {
                    let (buffer, offset) = heap.locate(address);
                    device.cmd_fill_buffer(list, buffer, offset, 4 * words as u64, word)
                }
                Step::CopyImage { image, address, direction } => {
                    own::<Image>(image).copy(list, address, direction)
                }
                Step::Dispatch(_) | Step::Replay(_) => unreachable!("those have their own methods"),
            }
        }
    }

    #[inline]
    unsafe fn dispatch(&mut self, dispatch: &Dispatch, long_parameters: &OwnBuffer) -> Result<()> {
        let Dispatch { call, grid: [x, y, z], parameters } = *dispatch;
        let (pipeline, device, list) =
            (own::<Pipeline>(&*call.code.entry), &self.context.device, self.handle);
        let (mut padded, address);
        // SAFETY: the promise of `record`'s caller. The compiler keeps a parameter block within its buffer.
        // ash's wrappers take no padding bytes.
        unsafe {
            let pushed: &Bytes = if parameters.len() > PUSH_CONSTANT_BYTES {
                address = [long_parameters.address];
                let ((buffer, _), size) =
                    (long_parameters.heap.locate(address[0]), parameters.len() as u64);
                self.separate(None);
                (device.fp_v1_0().cmd_update_buffer)(
                    list,
                    buffer,
                    0,
                    size,
                    parameters.as_ptr().cast(),
                );
                bytes_of(&address)
            } else if call.code.own.is_none() {
                padded = [MaybeUninit::new(0); PUSH_CONSTANT_BYTES];
                padded[..parameters.len()].copy_from_slice(parameters);
                &padded
            } else {
                parameters
            };
            self.separate(Some(pipeline.handle));
            if !call.bindings.is_empty() {
                self.bind(pipeline, &call.bindings, &long_parameters.heap).map_err(failure)?;
            }
            let (stages, size) = (vk::ShaderStageFlags::COMPUTE, pushed.len() as u32);
            (device.fp_v1_0().cmd_push_constants)(
                list,
                pipeline.layout,
                stages,
                0,
                size,
                pushed.as_ptr().cast(),
            );
            device.cmd_dispatch(list, x, y, z);
        }
        Ok(())
    }

    /// Binds a set of `bindings`, from a pool of its own.
    #[inline(never)]
    unsafe fn bind(
        &mut self,
        pipeline: &Pipeline,
        bindings: &[(u32, Binding)],
        heap: &super::Heap,
    ) -> ash::prelude::VkResult<()> {
        let describe = |(number, binding): &(u32, Binding)| match *binding {
            Binding::Image(ref image) => {
                (*number, own::<Image>(&**image).descriptor(), Default::default())
            }
            Binding::Buffer { address, size } => {
                let (buffer, offset) = heap.locate(address);
                let info = vk::DescriptorBufferInfo { buffer, offset, range: size as u64 };
                (*number, (vk::DescriptorType::STORAGE_BUFFER, Default::default()), info)
            }
        };
        let descriptors = Vec::from_iter(bindings.iter().map(describe));
        let size = |&(_, (ty, _), _): &_| vk::DescriptorPoolSize { ty, descriptor_count: 1 };
        let (sizes, layouts) =
            (Vec::from_iter(descriptors.iter().map(size)), [pipeline.set_layout]);
        let (device, point) = (&self.context.device, vk::PipelineBindPoint::COMPUTE);
        // SAFETY: the pool has room for the set, whose layout has these bindings.
        unsafe {
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = device.create_descriptor_pool(&info, None)?;
            self.kept.push(Arc::new(DescriptorPool(pool, self.context)));
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(pool)
                .set_layouts(&layouts);
            let set = device.allocate_descriptor_sets(&info)?[0];
            for (number, (kind, image), buffer) in &descriptors {
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(set)
                    .dst_binding(*number)
                    .descriptor_type(*kind);
                let write = match *kind {
                    vk::DescriptorType::STORAGE_BUFFER => {
                        write.buffer_info(slice::from_ref(buffer))
                    }
                    _ => write.image_info(slice::from_ref(image)),
                };
                device.update_descriptor_sets(&[write], &[]);
            }
            device.cmd_bind_descriptor_sets(self.handle, point, pipeline.layout, 0, &[set], &[]);
        }
        Ok(())
    }

    /// # Safety
    /// `secondary` must have ended, and last until this list has run.
    pub unsafe fn include(&mut self, secondary: vk::CommandBuffer) {
        self.last_pipeline = None;
        // The barrier with which `secondary` begins should do. On NVIDIA's driver it lets a dispatch of this
        // list overlap with the first one there.
        let all = [Access::MEMORY_WRITE, Access::MEMORY_READ | Access::MEMORY_WRITE];
        // SAFETY: the caller's promise.
        unsafe {
            self.barrier([Stage::ALL_COMMANDS; 2], all);
            self.context.device.cmd_execute_commands(self.handle, &[secondary]);
            self.barrier([Stage::ALL_COMMANDS; 2], all);
        }
    }

    /// Lets the host see all writes so far, once the list has run.
    ///
    /// # Safety
    /// The list must be recording.
    pub unsafe fn publish(&mut self) {
        // SAFETY: the caller's promise.
        unsafe {
            self.barrier(
                [ANY_WORK, Stage::HOST],
                [ANY_WRITE, Access::HOST_READ | Access::HOST_WRITE],
            )
        }
    }

    /// # Safety
    /// The list must be recording.
    pub unsafe fn end(&mut self) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.context.device.end_command_buffer(self.handle) }.map_err(failure)
    }
}

struct DescriptorPool(vk::DescriptorPool, &'static Context);

impl Drop for DescriptorPool {
    fn drop(&mut self) {
        // SAFETY: the list that uses it has kept it until it had run.
        unsafe { self.1.device.destroy_descriptor_pool(self.0, None) }
    }
}
