//! A device's primary context, which other libraries in the process share.

use super::api::{Api, CUcontext, DriverError};
use super::devices::{self, Description};
use crate::lock;
use std::{ptr::null_mut, sync::Mutex};

/// A handle of the driver.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Handle(pub *mut std::ffi::c_void);

// SAFETY: the driver's handles work on any thread on which their context is current.
unsafe impl Send for Handle {}
// SAFETY: as for `Send`.
unsafe impl Sync for Handle {}

pub struct Context {
    pub api: &'static Api,
    pub device: Description,
    pub handle: Handle,
    /// Events that nothing uses: those that keep no time, and those that do.
    pub spare_events: [Mutex<Vec<Handle>>; 2],
}

/// Puts back the context that the thread had, when it is dropped.
struct Entered {
    api: &'static Api,
    earlier: Option<CUcontext>,
}

impl Drop for Entered {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the context was current a moment ago. Null leaves the thread with none.
        self.earlier.inspect(|&earlier| _ = unsafe { self.api.cuCtxSetCurrent(earlier) });
    }
}

impl Context {
    pub fn retain(api: &'static Api, index: usize) -> Result<Self, DriverError> {
        let (device, mut handle) = (devices::describe(api, index)?, null_mut());
        // SAFETY: the driver gave the device. Dropping `Self` releases the context.
        unsafe { api.cuDevicePrimaryCtxRetain(&mut handle, device.handle)? };
        Ok(Self { api, device, handle: Handle(handle), spare_events: Default::default() })
    }

    /// Calls `action` with this context current.
    #[inline]
    pub fn with<T, E: From<DriverError>>(
        &self,
        action: impl FnOnce(&'static Api) -> Result<T, E>,
    ) -> Result<T, E> {
        let (api, mut current) = (self.api, null_mut());
        // SAFETY: the context is retained for as long as `self` lives.
        let _entered = unsafe {
            api.cuCtxGetCurrent(&mut current)?;
            let earlier = Some(current).filter(|&it| it != self.handle.0);
            earlier.map_or(Ok(()), |_| api.cuCtxSetCurrent(self.handle.0))?;
            Entered { api, earlier }
        };
        action(api)
    }

    /// As [`Self::with`], for a drop. A failure only leaks what was to be destroyed.
    pub fn destroy(&self, action: impl FnOnce(&'static Api) -> Result<(), DriverError>) {
        let _ = self.with(action);
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let mut events = self.spare_events.iter().flat_map(|it| std::mem::take(&mut *lock(it)));
        // SAFETY: no handle is used again.
        unsafe {
            self.destroy(|api| events.try_for_each(|event| api.cuEventDestroy_v2(event.0)));
            let _ = self.api.cuDevicePrimaryCtxRelease_v2(self.device.handle);
        }
    }
}
