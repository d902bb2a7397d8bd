//! Uploads each file of constant data once for a device.

use crate::engine::{Allocation, Driver, GRANULE, Placement, bytes_of};
use crate::{Error, Result, kernel::Kernel, lock, scheduler::Scheduler};
use dcompute_manifest::{Constants, DataFile};
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex};

/// A file's memory, once some thread has uploaded it.
type Slot = Arc<Mutex<Option<Allocation>>>;

pub struct Uploads {
    /// By the identity of a file's crate, and its index in the manifest.
    files: Mutex<FxHashMap<(usize, usize), Slot>>,
    driver: Arc<dyn Driver>,
}

impl Uploads {
    pub fn new(driver: Arc<dyn Driver>) -> Self {
        Self { files: Mutex::default(), driver }
    }

    /// The device address of `constants`, which are those of one of `kernel`'s modules.
    pub fn address(
        &self,
        scheduler: &Scheduler,
        kernel: &Kernel,
        constants: &Constants,
    ) -> Result<u64> {
        let index = kernel.data.iter().position(|data| data.file == constants.file);
        let index = index.ok_or_else(|| damaged(&constants.file))?;
        let (data, bytes) = (&kernel.data[index], kernel.file(&constants.file)?);
        let fits = |&offset: &usize| offset.saturating_add(8) <= bytes.len();
        if constants.offset > bytes.len() || !data.relocations.iter().all(fits) {
            return Err(damaged(&constants.file));
        }
        let slot = lock(&self.files).entry((kernel.identity.0, index)).or_default().clone();
        let mut slot = lock(&slot);
        let memory = slot.map_or_else(|| self.upload(scheduler, data, bytes.into()), Ok)?;
        Ok(start(slot.insert(memory), data) + constants.offset as u64)
    }

    fn upload(
        &self,
        scheduler: &Scheduler,
        data: &DataFile,
        mut bytes: Vec<u8>,
    ) -> Result<Allocation> {
        let size = (bytes.len() + data.align).next_multiple_of(GRANULE);
        let memory = self.driver.allocate(size, Placement::Device)?;
        let address = start(&memory, data);
        for &offset in &data.relocations {
            let word = bytes[offset..].first_chunk_mut().expect("the offsets are checked");
            *word = u64::from_le_bytes(*word).wrapping_add(address).to_le_bytes();
        }
        // SAFETY: the allocation has room for the bytes at any alignment. After an error nothing uses it.
        unsafe {
            let written = if bytes.is_empty() {
                Ok(())
            } else {
                scheduler.write_internal(address, bytes_of(&bytes))
            };
            written.map(|()| memory).inspect_err(|_| self.driver.free(memory))
        }
    }
}

fn start(memory: &Allocation, data: &DataFile) -> u64 {
    memory.address.next_multiple_of(data.align as u64)
}

fn damaged(file: &str) -> Error {
    Error::Outdated { reason: format!("`{file}` is damaged") }
}

impl Drop for Uploads {
    fn drop(&mut self) {
        for memory in lock(&self.files).values().filter_map(|slot| lock(slot).take()) {
            // SAFETY: the device has waited for all of its work.
            unsafe { self.driver.free(memory) }
        }
    }
}
