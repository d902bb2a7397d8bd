//! A kernel, and what a launch gives it.

use crate::engine::{Bytes, NativeImage};
use crate::{Error, Result};
use dcompute_abi::record::Entry;
use dcompute_manifest as manifest;
use std::sync::Arc;

/// One kernel in all its forms.
pub struct Kernel {
    /// The address of its crate's `Embedded`, and its index there.
    pub identity: (usize, usize),
    pub description: manifest::Kernel,
    pub files: &'static [(&'static str, &'static [u8])],
    /// Those of the files that hold constants.
    pub data: Arc<[manifest::DataFile]>,
    pub native: Entry,
    /// Whether the float methods that `native` calls may be those of `std`.
    pub sees_std: bool,
}

impl Kernel {
    pub fn refusal(&self, reason: String) -> Error {
        Error::Launch { kernel: self.description.name.clone(), reason }
    }

    pub fn file(&self, name: &str) -> Result<&'static [u8]> {
        let file = self.files.iter().find(|(known, _)| *known == name);
        let missing = || Error::Outdated { reason: format!("the host crate lacks `{name}`") };
        Ok(file.ok_or_else(missing)?.1)
    }
}

/// The sizes of a launch, once they are checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    pub extent: [usize; 3],
    pub block: [u32; 3],
    /// How many blocks cover the extent.
    pub blocks: [u32; 3],
    /// The shared memory that the launch-sized arrays take.
    pub shared_bytes: usize,
}

/// One argument.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    Value(&'a Bytes),
    Buffer { address: u64, length: usize },
    Shared { offset: usize, length: usize },
    Image { image: &'a Arc<dyn NativeImage>, size: [usize; 3] },
}
