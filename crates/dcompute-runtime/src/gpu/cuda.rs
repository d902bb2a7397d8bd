//! NVIDIA's driver API.

use super::{Dispatch, Driver, Properties};
use crate::engine::{Bytes, Queue};
use crate::{Backend, Error, Result};
use cudarc::driver::sys::{self, CUdevice_attribute::*};
use cudarc::driver::{CudaContext, CudaStream, DriverError, result};
use dcompute_abi::target::Target;
use std::{collections::HashSet, ffi::CString, sync::Arc};

pub struct Cuda {
    properties: Properties,
    stream: Arc<CudaStream>,
    functions: Vec<(sys::CUmodule, sys::CUfunction)>,
    allocations: HashSet<u64>,
}

// SAFETY: the driver's handles work on any thread, and each call binds the context first.
unsafe impl Send for Cuda {}

fn describe(error: DriverError) -> String {
    let text = error.error_string().map(|text| text.to_string_lossy().into_owned());
    format!("{} ({:?})", text.unwrap_or_default(), error.0)
}

fn failure(error: DriverError) -> Error {
    Error::Driver { backend: Backend::Cuda, reason: describe(error) }
}

impl Cuda {
    pub fn open() -> Result<Self, String> {
        // SAFETY: this loads NVIDIA's library, which has no preconditions. Any other call would panic without it.
        if !unsafe { sys::is_culib_present() } {
            return Err("NVIDIA's driver library was not found; install the driver".into());
        }
        let cuda = Self::open_first()
            .map_err(|error| format!("{}; check the driver with `nvidia-smi`", describe(error)))?;
        match cuda.properties.target < Target::DEFAULTS[0] {
            true => Err(format!("{} is older than sm_75; use a newer GPU", cuda.properties.name)),
            false => Ok(cuda),
        }
    }

    fn open_first() -> Result<Self, DriverError> {
        let context = CudaContext::new(0)?;
        let get = |attribute| context.attribute(attribute).map(|value| value as u32);
        let capability = 10 * get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
            + get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        let properties = Properties {
            name: context.name()?,
            target: Target::Nvptx { capability },
            lacks: Vec::new(),
            max_block: [
                get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)?,
            ],
            max_threads: get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            max_shared_bytes: get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)? as usize,
            max_grid: [
                get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)?,
            ],
        };
        Ok(Self {
            properties,
            stream: context.new_stream()?,
            functions: Vec::new(),
            allocations: HashSet::new(),
        })
    }

    /// The stream, with its context made current.
    fn bind(&self) -> Result<sys::CUstream> {
        self.stream.context().bind_to_thread().map_err(failure)?;
        Ok(self.stream.cu_stream())
    }
}

impl Drop for Cuda {
    fn drop(&mut self) {
        if self.wait().is_ok() {
            self.allocations.clone().into_iter().for_each(|address| self.free(address, 0));
            for &(module, _) in &self.functions {
                // SAFETY: nothing runs, and the module is not used again.
                let _ = unsafe { result::module::unload(module) };
            }
        }
    }
}

impl Queue for Cuda {
    fn allocate(&mut self, size: usize) -> Result<u64> {
        let stream = self.bind()?;
        // SAFETY: the memory is zeroed before anything else in the stream can read it.
        unsafe {
            let address = result::malloc_sync(size).map_err(|error| match error.0 {
                sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY => {
                    Error::OutOfMemory { bytes: size as u128 }
                }
                _ => failure(error),
            })?;
            self.allocations.insert(address);
            result::memset_d8_async(address, 0, size, stream).map_err(failure)?;
            Ok(address)
        }
    }

    fn free(&mut self, address: u64, _: usize) {
        if self.allocations.remove(&address) && self.bind().is_ok() {
            // SAFETY: it was allocated, and the driver waits for the zeroing. A failure only leaks it.
            let _ = unsafe { result::free_sync(address) };
        }
    }

    unsafe fn write(&mut self, address: u64, from: &Bytes) -> Result<()> {
        // SAFETY: the caller's promise; the wait keeps `from` borrowed until the copy ends.
        unsafe { result::memcpy_htod_async(address, from, self.bind()?).map_err(failure)? };
        self.wait()
    }

    unsafe fn read(&mut self, address: u64, to: &mut Bytes) -> Result<()> {
        // SAFETY: as in `write`.
        unsafe { result::memcpy_dtoh_async(to, address, self.bind()?).map_err(failure)? };
        self.wait()
    }

    fn wait(&mut self) -> Result<()> {
        self.stream.synchronize().map_err(failure)
    }
}

impl Driver for Cuda {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn load(&mut self, code: &[u8], entry: &str) -> Result<usize> {
        let damaged = |_| Error::Outdated { reason: format!("the PTX of `{entry}` is damaged") };
        let (code, entry) =
            (CString::new(code).map_err(damaged)?, CString::new(entry).map_err(damaged)?);
        self.bind()?;
        // SAFETY: both strings end in NUL.
        unsafe {
            let module = result::module::load_data(code.as_ptr().cast()).map_err(failure)?;
            self.functions
                .push((module, result::module::get_function(module, entry).map_err(failure)?));
        }
        Ok(self.functions.len() - 1)
    }

    unsafe fn dispatch(&mut self, handle: usize, dispatch: Dispatch) -> Result<()> {
        let Dispatch { grid, block, parameters, fields } = dispatch;
        let mut fields: Vec<_> =
            fields.iter().map(|&at| parameters[at..].as_ptr().cast_mut().cast()).collect();
        let function = self.functions[handle].1;
        // SAFETY: the caller's promise. The driver copies the fields before it returns.
        unsafe {
            result::launch_kernel(function, grid.into(), block.into(), 0, self.bind()?, &mut fields)
        }
        .map_err(failure)
    }
}
