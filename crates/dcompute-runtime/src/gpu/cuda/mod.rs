//! NVIDIA's driver API.

mod api;
mod devices;
mod images;
mod memory;
mod streams;

use super::{Abilities, Discover, Dispatch, Driver};
use crate::engine::{Memory, Placement, StreamId, Streams};
use crate::{Backend, Error, Properties, Result, interop::CudaHandles};
use api::{Api, CUDA_ERROR_OUT_OF_MEMORY, CUcontext, CUfunction, CUmodule, CUstream, DriverError};
use devices::{Description, with_remedy};
use std::{collections::HashMap, ffi::CString, ptr::null_mut};

pub struct Cuda {
    api: &'static Api,
    device: Description,
    /// The device's primary context, which other libraries in the process share.
    context: CUcontext,
    streams: Vec<CUstream>,
    functions: Vec<(CUmodule, CUfunction)>,
    allocations: HashMap<u64, Placement>,
    /// By the address of their arrays.
    images: HashMap<u64, images::Image>,
}

// SAFETY: the driver's handles work on any thread, and each call binds the context first.
unsafe impl Send for Cuda {}

fn failure(error: DriverError) -> Error {
    Error::Driver { backend: Backend::Cuda, reason: error.to_string() }
}

fn allocation_failure(error: DriverError, bytes: usize) -> Error {
    match error.code {
        CUDA_ERROR_OUT_OF_MEMORY => Error::OutOfMemory { bytes: bytes as u128 },
        _ => failure(error),
    }
}

impl Discover for Cuda {
    fn list() -> Result<Vec<Properties>, String> {
        let (usable, objections) = devices::survey()?;
        if usable.is_empty() {
            return Err(format!("{}; use a newer GPU", objections.join(", and ")));
        }
        Ok(usable)
    }

    fn objections() -> Vec<String> {
        devices::survey().map(|(_, objections)| objections).unwrap_or_default()
    }

    fn open(index: usize) -> Result<Self, String> {
        let (api, mut context) = (Api::get()?, null_mut());
        let device = devices::describe(api, index).map_err(with_remedy)?;
        // SAFETY: the driver gave the handle. Dropping `Self` releases the context.
        unsafe { api.cuDevicePrimaryCtxRetain(&mut context, device.handle) }
            .map_err(with_remedy)?;
        let mut opened = Self {
            api,
            device,
            context,
            streams: Vec::new(),
            functions: Vec::new(),
            allocations: HashMap::new(),
            images: HashMap::new(),
        };
        opened.add_stream().map_err(|error| error.to_string())?;
        Ok(opened)
    }
}

impl Cuda {
    /// Makes the context current on this thread.
    fn bind(&self) -> Result<()> {
        let mut current = null_mut();
        // SAFETY: the context is retained for as long as `self` lives.
        unsafe {
            self.api.cuCtxGetCurrent(&mut current).map_err(failure)?;
            if current != self.context {
                self.api.cuCtxSetCurrent(self.context).map_err(failure)?;
            }
        }
        Ok(())
    }

    /// A stream's handle, with the context made current.
    fn stream(&self, stream: StreamId) -> Result<CUstream> {
        self.bind().map(|()| self.streams[stream])
    }
}

impl Drop for Cuda {
    fn drop(&mut self) {
        if (0..self.streams.len()).all(|stream| self.wait(stream).is_ok()) {
            self.allocations.clone().into_keys().for_each(|address| self.free(address, 0));
            for &(module, _) in &self.functions {
                // SAFETY: nothing runs, and the module is not used again.
                let _ = unsafe { self.api.cuModuleUnload(module) };
            }
        }
        // SAFETY: no handle is used again. A failure only leaks it.
        unsafe {
            for &stream in &self.streams {
                let _ = self.api.cuStreamDestroy_v2(stream);
            }
            let _ = self.api.cuDevicePrimaryCtxRelease_v2(self.device.handle);
        }
    }
}

impl Driver for Cuda {
    fn abilities(&self) -> &Abilities {
        &self.device.abilities
    }

    fn load(&mut self, code: &[u8], entry: &str) -> Result<usize> {
        let damaged = |_| Error::invalid(format!("the PTX of `{entry}` is damaged"));
        let code = code.strip_suffix(b"\0").unwrap_or(code);
        let (code, name) =
            (CString::new(code).map_err(damaged)?, CString::new(entry).map_err(damaged)?);
        let refused = |error| Error::Driver {
            backend: Backend::Cuda,
            reason: format!(
                "it cannot load `{entry}`: {error}; `ptxas` can tell what is wrong with a module"
            ),
        };
        let (mut module, mut function) = (null_mut(), null_mut());
        self.bind()?;
        // SAFETY: both strings end in NUL.
        unsafe {
            self.api.cuModuleLoadData(&mut module, code.as_ptr().cast()).map_err(refused)?;
            if let Err(error) = self.api.cuModuleGetFunction(&mut function, module, name.as_ptr()) {
                let _ = self.api.cuModuleUnload(module);
                return Err(refused(error));
            }
        }
        self.functions.push((module, function));
        Ok(self.functions.len() - 1)
    }

    fn constant_bank(&mut self, handle: usize, symbol: &str) -> Result<Option<u64>> {
        let name = CString::new(symbol).expect("our symbols have no NUL");
        let (module, mut address) = (self.functions[handle].0, 0);
        self.bind()?;
        // SAFETY: the module is loaded, and the driver lets the pointer for the size be null.
        unsafe { self.api.cuModuleGetGlobal_v2(&mut address, null_mut(), module, name.as_ptr()) }
            .map_err(failure)?;
        Ok(Some(address))
    }

    fn image_argument(&self, image: u64, _: usize) -> u64 {
        self.images[&image].object
    }

    unsafe fn dispatch(&mut self, handle: usize, dispatch: Dispatch) -> Result<()> {
        let Dispatch { stream, grid, shape, parameters, fields, .. } = dispatch;
        let mut fields: Vec<_> =
            fields.iter().map(|&at| parameters[at..].as_ptr().cast_mut().cast()).collect();
        // SAFETY: the caller promises valid parameters, and the driver copies them before it returns.
        unsafe {
            self.api.cuLaunchKernel(
                self.functions[handle].1,
                grid[0],
                grid[1],
                grid[2],
                shape.block[0],
                shape.block[1],
                shape.block[2],
                shape.shared_bytes as u32,
                self.stream(stream)?,
                fields.as_mut_ptr(),
                null_mut(),
            )
        }
        .map_err(failure)
    }

    fn cuda_handles(&self, stream: StreamId) -> Option<CudaHandles> {
        let ordinal = self.device.properties.index;
        Some(CudaHandles { ordinal, context: self.context, stream: self.streams[stream] })
    }
}
