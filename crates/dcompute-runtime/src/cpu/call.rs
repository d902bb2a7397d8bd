//! A launch on the CPU as a value, which outlives the arguments that it was made of.

use crate::engine::pointer;
use crate::kernel::{Input, Kernel, Shape};
use dcompute_abi::{image::pack_size, record::RawArgument};
use std::{mem::MaybeUninit, sync::Arc};

pub struct Call {
    pub kernel: Arc<Kernel>,
    pub(super) shape: Shape,
    pub(super) sanitizes: bool,
    /// Where each argument lies, and its length.
    arguments: Vec<(Location, usize)>,
    /// The arguments that are passed by value, each at an address that is aligned for it.
    values: Vec<MaybeUninit<u8>>,
}

#[derive(Clone, Copy)]
enum Location {
    Address(u64),
    InValues(usize),
    InSharedMemory(usize),
}

impl Call {
    pub(super) fn new(
        kernel: &Arc<Kernel>,
        shape: Shape,
        inputs: &[Input],
        sanitizes: bool,
    ) -> Self {
        let aligned = || inputs.iter().zip(kernel.description.parameters.iter().map(|it| it.align));
        let room = |(input, align): (&Input, usize)| match input {
            Input::Value(bytes) => bytes.len() + align,
            _ => 0,
        };
        let (mut values, mut used) = (vec![MaybeUninit::uninit(); aligned().map(room).sum()], 0);
        let base = values.as_ptr().addr();
        let place = |(input, align): (&Input, usize)| match *input {
            Input::Value(bytes) => {
                let offset = (base + used).next_multiple_of(align) - base;
                used = offset + bytes.len();
                values[offset..used].copy_from_slice(bytes);
                (Location::InValues(offset), 0)
            }
            Input::Buffer { address, length } => (Location::Address(address), length),
            Input::Shared { offset, length } => (Location::InSharedMemory(offset), length),
            Input::Image { image, size } => (Location::Address(image.argument(0)), pack_size(size)),
        };
        let arguments = aligned().map(place).collect();
        Self { kernel: kernel.clone(), shape, sanitizes, arguments, values }
    }

    /// What the kernel's entry takes, in a block whose launch-sized shared memory is at `shared`.
    pub(super) fn arguments(&self, shared: *mut u8) -> Vec<RawArgument> {
        let raw = |&(location, length): &(Location, usize)| {
            let pointer = match location {
                Location::Address(address) => pointer(address),
                Location::InValues(offset) => self.values[offset..].as_ptr().cast_mut().cast(),
                Location::InSharedMemory(offset) => shared.wrapping_add(offset),
            };
            RawArgument { pointer, length }
        };
        self.arguments.iter().map(raw).collect()
    }
}
