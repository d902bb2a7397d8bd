//! Shared virtual memory, which gives each buffer an address that a kernel may store and compare.

use super::Opened;
use crate::engine::{Allocation, GRANULE, Placement, pointer};
use crate::{Error, Result, lock};
use opencl3::memory::{CL_MEM_READ_WRITE, CL_MEM_SVM_FINE_GRAIN_BUFFER, svm_alloc, svm_free};

impl Opened {
    pub fn allocate(&self, size: usize, placement: Placement) -> Result<Allocation> {
        let flags = match placement {
            Placement::Staging => return Allocation::on_host(size, placement),
            Placement::Device => CL_MEM_READ_WRITE,
            _ if self.usable.is_fine_grained => CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER,
            _ => {
                return Err(Error::invalid(format!(
                    "{} lacks fine-grained shared virtual memory, so the host cannot use its buffers \
                     in place; use `zeros` or `upload`",
                    self.usable.properties.name
                )));
            }
        };
        // An argument must point into an allocation, even for an empty view at the end.
        let whole = size + GRANULE;
        if whole as u64 > self.usable.max_allocation {
            return Err(Error::no_room(size));
        }
        // SAFETY: the flags and the size are valid. A failure comes with no code.
        let start = unsafe { svm_alloc(self.context.get(), flags, whole, 0) };
        let address = start.map_err(|_| Error::no_room(size))?.expose_provenance() as u64;
        lock(&self.allocations).insert(address, whole);
        Ok(Allocation { address, host: address, size, placement, is_zeroed: false })
    }

    /// # Safety
    /// [`Self::allocate`] must have given it, and nothing may use it any more.
    pub unsafe fn free(&self, allocation: Allocation) {
        lock(&self.allocations).remove(&allocation.address);
        // SAFETY: the caller's promise. A failure only leaks it.
        unsafe {
            match allocation.placement {
                Placement::Staging => allocation.free_on_host(),
                _ => _ = svm_free(self.context.get(), pointer(allocation.address)),
            }
        }
    }

    /// The start and the size of the allocation that holds `address`.
    pub fn locate(&self, address: u64) -> (u64, usize) {
        let allocations = lock(&self.allocations);
        allocations
            .range(..=address)
            .next_back()
            .map(|(&start, &size)| (start, size))
            .expect("it is ours")
    }
}
