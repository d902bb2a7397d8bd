//! Uploads each file of constant data once for a device.

use crate::engine::{GRANULE, Kernel, MAIN_STREAM, Memory, Placement, bytes_of};
use crate::{Error, Result};
use dcompute_manifest::{Constants, DataFile};
use rustc_hash::FxHashMap;

/// The device address of each file, by the identity of its crate and its index in the manifest.
#[derive(Default)]
pub struct Uploads(FxHashMap<(usize, usize), u64>);

impl Uploads {
    /// The device address of `constants`, which are those of one of `kernel`'s modules.
    pub fn address(
        &mut self,
        memory: &mut impl Memory,
        kernel: &Kernel,
        constants: &Constants,
    ) -> Result<u64> {
        let index = kernel.data.iter().position(|data| data.file == constants.file);
        let index = index.ok_or_else(|| damaged(&constants.file))?;
        let (key, bytes) = ((kernel.identity.0, index), kernel.file(&constants.file)?);
        if constants.offset > bytes.len() {
            return Err(damaged(&constants.file));
        }
        let start = match self.0.get(&key) {
            Some(&start) => start,
            None => upload(memory, &kernel.data[index], bytes.into())?,
        };
        self.0.insert(key, start);
        Ok(start + constants.offset as u64)
    }
}

fn damaged(file: &str) -> Error {
    Error::Outdated { reason: format!("`{file}` is damaged") }
}

fn upload(memory: &mut impl Memory, data: &DataFile, mut bytes: Vec<u8>) -> Result<u64> {
    let size = (bytes.len() + data.align).next_multiple_of(GRANULE);
    let base = memory.allocate(size, Placement::Device)?.address;
    let address = base.next_multiple_of(data.align as u64);
    for &offset in &data.relocations {
        let word = bytes.get_mut(offset..).and_then(<[u8]>::first_chunk_mut);
        let word = word.ok_or_else(|| damaged(&data.file))?;
        *word = u64::from_le_bytes(*word).wrapping_add(address).to_le_bytes();
    }
    // SAFETY: the allocation has room for the bytes at any alignment.
    unsafe { memory.write(MAIN_STREAM, address, bytes_of(&bytes))? };
    Ok(address)
}
