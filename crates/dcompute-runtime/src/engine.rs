//! What a back end does for a [`Device`](crate::Device).

use crate::{Panic, Result};
use dcompute_abi::{manifest, record::Entry};
use std::{mem::MaybeUninit, sync::Arc};

/// Bytes that may include a value's padding.
pub type Bytes = [MaybeUninit<u8>];

pub fn bytes_of<T: Copy>(values: &[T]) -> &Bytes {
    // SAFETY: any memory is a valid run of `MaybeUninit<u8>`.
    unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

/// Every allocation is aligned to this, and its size is a multiple of it.
pub const GRANULE: usize = 16;

/// Memory, and one ordered queue of work on it.
pub trait Queue: Send {
    /// Returns the address of `size` zeroed bytes.
    fn allocate(&mut self, size: usize) -> Result<u64>;
    /// No queued work may use the allocation.
    fn free(&mut self, address: u64, size: usize);
    /// # Safety
    /// The range must lie in one allocation.
    unsafe fn write(&mut self, address: u64, from: &Bytes) -> Result<()>;
    /// # Safety
    /// As for [`Self::write`].
    unsafe fn read(&mut self, address: u64, to: &mut Bytes) -> Result<()>;
    fn wait(&mut self) -> Result<()>;
}

pub trait Engine: Send {
    fn queue(&mut self) -> &mut dyn Queue;
    /// # Safety
    /// There must be one valid input per parameter.
    unsafe fn launch(
        &mut self,
        kernel: &Arc<Kernel>,
        extent: [usize; 3],
        inputs: &[Input],
    ) -> Result<()>;
    /// Waits, and takes the first panic since the last call. Until then launches do nothing.
    fn take_panic(&mut self) -> Result<Option<Panic>>;
}

/// One kernel in all its forms.
pub struct Kernel {
    /// The same whenever this kernel of this host crate is loaded.
    pub identity: (usize, usize),
    pub description: manifest::Kernel,
    pub files: &'static [(&'static str, &'static [u8])],
    pub native: Entry,
}

impl Kernel {
    pub fn refusal(&self, reason: String) -> crate::Error {
        crate::Error::Launch { kernel: self.description.name.clone(), reason }
    }

    pub fn file(&self, name: &str) -> Result<&'static [u8]> {
        let file = self.files.iter().find(|(known, _)| *known == name);
        let missing =
            || crate::Error::Outdated { reason: format!("the host crate lacks `{name}`") };
        Ok(file.ok_or_else(missing)?.1)
    }
}

/// One argument.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    Value(&'a Bytes),
    Buffer { address: u64, length: usize },
}
