//! Lists NVIDIA's devices, and finds what each can do.

use super::api::{Api, Attribute, Attribute::*, CUdevice, DriverError};
use crate::{Backend, MatrixHardware, Properties, gpu::Abilities};
use dcompute_manifest::target::Target;
use std::ffi::CStr;

/// CUDA 12.0. An older driver cannot read the PTX of the default target.
const OLDEST_DRIVER: i32 = 12_000;

pub struct Description {
    pub handle: CUdevice,
    pub properties: Properties,
    pub abilities: Abilities,
    /// Whether the host may touch managed memory while any kernel runs. On Windows, WSL and Jetson
    /// that crashes the process.
    pub has_concurrent_managed_access: bool,
}

pub fn with_remedy(error: DriverError) -> String {
    format!("{error}; check the driver with `nvidia-smi`")
}

/// The usable devices, and what is wrong with each other device.
pub fn survey() -> Result<(Vec<Properties>, Vec<String>), String> {
    let (api, mut count, mut version) = (Api::get()?, 0, 0);
    // SAFETY: the driver is initialised before it is asked anything.
    unsafe {
        api.cuInit(0).map_err(with_remedy)?;
        api.cuDriverGetVersion(&mut version)
            .and(api.cuDeviceGetCount(&mut count))
            .map_err(with_remedy)?;
    }
    if version < OLDEST_DRIVER {
        let (major, minor) = (version / 1000, version % 1000 / 10);
        return Err(format!(
            "NVIDIA's driver is for CUDA {major}.{minor}; install one for CUDA 12 or later"
        ));
    }
    let (mut usable, mut objections) = (Vec::new(), Vec::new());
    // If there is no device, asking for the first gives the driver's own words for that.
    for index in 0..count.max(1) as usize {
        let device = describe(api, index).map_err(with_remedy)?;
        match device.abilities.target >= Target::DEFAULTS[0] {
            true => usable.push(device.properties),
            false => objections.push(format!("{} is older than sm_75", device.properties.name)),
        }
    }
    Ok((usable, objections))
}

pub fn describe(api: &'static Api, index: usize) -> Result<Description, DriverError> {
    let (mut handle, mut name, mut memory_bytes) = (0, [0u8; 256], 0);
    // SAFETY: each pointer is to a local with room for the answer.
    unsafe {
        api.cuDeviceGet(&mut handle, index as i32)?;
        api.cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32, handle)?;
        api.cuDeviceTotalMem_v2(&mut memory_bytes, handle)?;
    }
    let get = |attribute: Attribute| {
        let mut value = 0;
        // SAFETY: the driver gave the handle.
        unsafe { api.cuDeviceGetAttribute(&mut value, attribute, handle) }.map(|()| value as u32)
    };
    let axes = |[x, y, z]: [Attribute; 3]| Ok([get(x)?, get(y)?, get(z)?]);
    let image_side = |texture, surface| Ok(get(texture)?.min(get(surface)?) as usize);
    let capability = 10 * get(ComputeCapabilityMajor)? + get(ComputeCapabilityMinor)?;
    let has_mma = capability >= 80;
    let properties = Properties {
        backend: Backend::Cuda,
        index,
        name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into(),
        is_software: false,
        memory_bytes: Some(memory_bytes as u64),
        max_threads: get(MaxThreadsPerBlock)?,
        max_block: axes([MaxBlockDimX, MaxBlockDimY, MaxBlockDimZ])?,
        max_shared_bytes: get(MaxSharedMemoryPerBlockOptin)? as usize,
        max_image_side: [
            image_side(MaximumTexture1dWidth, MaximumSurface1dWidth)?,
            image_side(MaximumTexture2dHeight, MaximumSurface2dHeight)?,
            image_side(MaximumTexture3dDepth, MaximumSurface3dDepth)?,
        ],
        subgroup_size: get(WarpSize)?,
        subnormals: crate::Subnormals::KEPT,
        multiprocessors: Some(get(MultiprocessorCount)?),
        matrix_hardware: MatrixHardware { f16: has_mma, bf16: has_mma, tf32: has_mma, i8: has_mma },
    };
    let max_grid = axes([MaxGridDimX, MaxGridDimY, MaxGridDimZ])?;
    Ok(Description {
        handle,
        properties,
        abilities: Abilities { target: Target::sm(capability), lacks: Vec::new(), max_grid },
        has_concurrent_managed_access: get(ConcurrentManagedAccess)? != 0,
    })
}
