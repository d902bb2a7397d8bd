//! NVIDIA's driver API.

mod images;
mod memory;
mod streams;

use super::{Abilities, Dispatch, Driver};
use crate::engine::{Memory, Placement, StreamId};
use crate::{Backend, Error, Properties, Result, interop::CudaHandles};
use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUdevice_attribute::*};
use cudarc::driver::{CudaContext, CudaStream, DriverError, result};
use dcompute_abi::target::Target;
use std::{collections::HashMap, ffi::CString, sync::Arc};

pub struct Cuda {
    abilities: Abilities,
    context: Arc<CudaContext>,
    streams: Vec<Arc<CudaStream>>,
    functions: Vec<(sys::CUmodule, sys::CUfunction)>,
    allocations: HashMap<u64, Placement>,
    /// By the address of their arrays.
    images: HashMap<u64, images::Image>,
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

fn allocation_failure(error: DriverError, bytes: usize) -> Error {
    match error.0 {
        sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY => Error::OutOfMemory { bytes: bytes as u128 },
        _ => failure(error),
    }
}

fn with_remedy(error: DriverError) -> String {
    format!("{}; check the driver with `nvidia-smi`", describe(error))
}

fn query(index: usize) -> Result<(Properties, Abilities), DriverError> {
    let device = result::device::get(index as i32)?;
    let get = |which: Attribute| {
        // SAFETY: the driver gave the device.
        unsafe { result::device::get_attribute(device, which) }.map(|it| it as u32)
    };
    let axes = |[x, y, z]: [Attribute; 3]| Ok([get(x)?, get(y)?, get(z)?]);
    let least = |all: &[Attribute]| {
        all.iter().try_fold(usize::MAX, |least, &it| Ok(least.min(get(it)? as usize)))
    };
    let properties = Properties {
        backend: Backend::Cuda,
        index,
        name: result::device::get_name(device)?,
        is_software: false,
        // SAFETY: as above.
        memory_bytes: Some(unsafe { result::device::total_mem(device)? } as u64),
        max_threads: get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
        max_block: axes([
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z,
        ])?,
        max_shared_bytes: get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)? as usize,
        max_image_side: [
            least(&[
                CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH,
                CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH,
            ])?,
            least(&[
                CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT,
                CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT,
            ])?,
            least(&[
                CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH,
                CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH,
            ])?,
        ],
        subgroup_size: get(CU_DEVICE_ATTRIBUTE_WARP_SIZE)?,
    };
    let capability = 10 * get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
        + get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    let max_grid = axes([
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z,
    ])?;
    Ok((
        properties,
        Abilities { target: Target::Nvptx { capability }, lacks: Vec::new(), max_grid },
    ))
}

impl Cuda {
    /// The usable devices, and what is wrong with each other one.
    fn survey() -> Result<(Vec<Properties>, Vec<String>), String> {
        // SAFETY: this loads NVIDIA's library, which has no preconditions. Any other call would panic without it.
        if !unsafe { sys::is_culib_present() } {
            return Err("NVIDIA's driver library was not found; install the driver".into());
        }
        let count =
            result::init().and_then(|()| result::device::get_count()).map_err(with_remedy)?;
        let (mut usable, mut objections) = (Vec::new(), Vec::new());
        for index in 0..count.max(1) as usize {
            let (properties, abilities) = query(index).map_err(with_remedy)?;
            match abilities.target >= Target::DEFAULTS[0] {
                true => usable.push(properties),
                false => objections.push(format!("{} is older than sm_75", properties.name)),
            }
        }
        Ok((usable, objections))
    }

    /// At least one device, or why there is none.
    pub fn list() -> Result<Vec<Properties>, String> {
        let (usable, objections) = Self::survey()?;
        if usable.is_empty() {
            return Err(format!("{}; use a newer GPU", objections.join(", and ")));
        }
        Ok(usable)
    }

    /// Why each device that [`Self::list`] leaves out is unusable.
    pub fn objections() -> Vec<String> {
        Self::survey().map(|(_, objections)| objections).unwrap_or_default()
    }

    /// Takes an index that [`Self::list`] gave.
    pub fn open(index: usize) -> Result<Self, String> {
        let context = CudaContext::new(index).map_err(with_remedy)?;
        Ok(Self {
            abilities: query(index).map_err(with_remedy)?.1,
            streams: vec![context.new_stream().map_err(with_remedy)?],
            context,
            functions: Vec::new(),
            allocations: HashMap::new(),
            images: HashMap::new(),
        })
    }

    pub fn handles(&self, stream: StreamId) -> CudaHandles {
        CudaHandles {
            ordinal: self.context.ordinal(),
            context: self.context.cu_ctx().cast(),
            stream: self.streams[stream].cu_stream().cast(),
        }
    }

    /// Makes the context current.
    fn bind(&self) -> Result<()> {
        self.context.bind_to_thread().map_err(failure)
    }

    /// A stream's handle, with the context made current.
    fn stream(&self, stream: StreamId) -> Result<sys::CUstream> {
        self.bind().map(|()| self.streams[stream].cu_stream())
    }
}

impl Drop for Cuda {
    fn drop(&mut self) {
        if self.streams.iter().all(|stream| stream.synchronize().is_ok()) {
            self.allocations.clone().into_keys().for_each(|address| self.free(address, 0));
            for &(module, _) in &self.functions {
                // SAFETY: nothing runs, and the module is not used again.
                let _ = unsafe { result::module::unload(module) };
            }
        }
    }
}

impl Driver for Cuda {
    fn abilities(&self) -> &Abilities {
        &self.abilities
    }

    fn load(&mut self, code: &[u8], entry: &str) -> Result<usize> {
        let damaged = |_| Error::invalid(format!("the PTX of `{entry}` is damaged"));
        let code = code.strip_suffix(b"\0").unwrap_or(code);
        let (code, name) =
            (CString::new(code).map_err(damaged)?, CString::new(entry).map_err(damaged)?);
        let refused = |error| Error::Driver {
            backend: Backend::Cuda,
            reason: format!(
                "it cannot load `{entry}`: {}; `ptxas` can tell what is wrong with a module",
                describe(error)
            ),
        };
        self.bind()?;
        // SAFETY: both strings end in NUL.
        unsafe {
            let module = result::module::load_data(code.as_ptr().cast()).map_err(refused)?;
            self.functions
                .push((module, result::module::get_function(module, name).map_err(refused)?));
        }
        Ok(self.functions.len() - 1)
    }

    fn constant_bank(&mut self, handle: usize, symbol: &str) -> Result<Option<u64>> {
        let name = CString::new(symbol).expect("our symbols have no NUL");
        self.bind()?;
        // SAFETY: the module is loaded.
        let (address, _) = unsafe { result::module::get_global(self.functions[handle].0, name) }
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
        let (function, stream, shared) =
            (self.functions[handle].1, self.stream(stream)?, shape.shared_bytes as u32);
        // SAFETY: the caller's promise. The driver copies the fields before it returns.
        unsafe {
            result::launch_kernel(
                function,
                grid.into(),
                shape.block.into(),
                shared,
                stream,
                &mut fields,
            )
        }
        .map_err(failure)
    }
}
