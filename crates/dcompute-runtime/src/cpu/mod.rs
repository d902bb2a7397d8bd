//! Runs the natively compiled kernels, with blocks spread over all cores.

mod block;
mod panics;

use crate::engine::{Bytes, Engine, GRANULE, Input, Kernel, Queue};
use crate::{Error, Panic, Result};
use dcompute_abi::record::RawArgument;
use std::alloc::{self, Layout};
use std::{ptr, sync::Arc};

/// A launch has finished when it returns, so only its panic is left to wait for.
#[derive(Default)]
pub struct Cpu {
    panic: Option<Panic>,
}

fn layout(size: usize) -> Layout {
    Layout::from_size_align(size, GRANULE).expect("a buffer's size is checked")
}

fn pointer<T>(address: u64) -> *mut T {
    ptr::with_exposed_provenance_mut(address as usize)
}

impl Queue for Cpu {
    fn allocate(&mut self, size: usize) -> Result<u64> {
        // SAFETY: the size is at least a granule.
        match unsafe { alloc::alloc_zeroed(layout(size)) }.expose_provenance() {
            0 => Err(Error::OutOfMemory { bytes: size as u128 }),
            address => Ok(address as u64),
        }
    }

    fn free(&mut self, address: u64, size: usize) {
        // SAFETY: a buffer passes what `allocate` gave it, once.
        unsafe { alloc::dealloc(pointer(address), layout(size)) }
    }

    unsafe fn write(&mut self, address: u64, from: &Bytes) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { from.as_ptr().copy_to_nonoverlapping(pointer(address), from.len()) };
        Ok(())
    }

    unsafe fn read(&mut self, address: u64, to: &mut Bytes) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { to.as_mut_ptr().copy_from_nonoverlapping(pointer(address), to.len()) };
        Ok(())
    }

    fn wait(&mut self) -> Result<()> {
        Ok(())
    }
}

impl Engine for Cpu {
    fn queue(&mut self) -> &mut dyn Queue {
        self
    }

    unsafe fn launch(
        &mut self,
        kernel: &Arc<Kernel>,
        extent: [usize; 3],
        inputs: &[Input],
    ) -> Result<()> {
        let raw = |input: &Input| match *input {
            Input::Value(bytes) => {
                RawArgument { pointer: bytes.as_ptr().cast_mut().cast(), length: 0 }
            }
            Input::Buffer { address, length } => RawArgument { pointer: pointer(address), length },
        };
        if self.panic.is_none() {
            let arguments: Vec<_> = inputs.iter().map(raw).collect();
            // SAFETY: the caller's promise.
            self.panic = unsafe { block::run_all(kernel, extent, &arguments)? };
        }
        Ok(())
    }

    fn take_panic(&mut self) -> Result<Option<Panic>> {
        Ok(self.panic.take())
    }
}
