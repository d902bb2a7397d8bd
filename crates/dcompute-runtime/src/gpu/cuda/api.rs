//! The part of NVIDIA's driver API that we call, as `cuda.h` of CUDA 12.0 declares it.
//!
//! We declare it ourselves because cudarc's version and linking features exclude each other: any that
//! the runtime chose would break an application that needs others.
//!
//! A symbol's name carries its version, as in `cuMemAlloc_v2`; `cuda.h` hides that behind macros.
//! Newer drivers keep the old symbols.

use crate::{Backend, Error};
use dcompute_abi::tiles::TensorMap;
use libloading::Library;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::{fmt, ptr, sync::OnceLock};

pub type CUdevice = c_int;
pub type CUarray = *mut c_void;
pub type CUcontext = *mut c_void;
pub type CUevent = *mut c_void;
pub type CUfunction = *mut c_void;
pub type CUgraph = *mut c_void;
pub type CUgraphExec = *mut c_void;
pub type CUgraphNode = *mut c_void;
pub type CUmodule = *mut c_void;
pub type CUstream = *mut c_void;

pub const CUDA_ERROR_OUT_OF_MEMORY: c_uint = 2;
pub const CUDA_ERROR_UNSUPPORTED_PTX_VERSION: c_uint = 222;
pub const CUDA_ERROR_NOT_READY: c_uint = 600;
pub const CUDA_ARRAY3D_SURFACE_LDST: c_uint = 2;
pub const CU_EVENT_DEFAULT: c_uint = 0;
pub const CU_EVENT_DISABLE_TIMING: c_uint = 2;
pub const CU_EVENT_WAIT_DEFAULT: c_uint = 0;
pub const CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: c_uint = 1;
pub const CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: c_uint = 8;
pub const CU_MEM_ATTACH_GLOBAL: c_uint = 1;
pub const CU_MEMHOSTALLOC_DEVICEMAP: c_uint = 2;
pub const CU_RESOURCE_TYPE_ARRAY: c_uint = 0;
pub const CU_STREAM_NON_BLOCKING: c_uint = 1;
pub const CU_TENSOR_MAP_DATA_TYPE_UINT8: c_uint = 0;
pub const CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE: c_uint = 0;
pub const CU_TENSOR_MAP_INTERLEAVE_NONE: c_uint = 0;
pub const CU_TENSOR_MAP_L2_PROMOTION_L2_128B: c_uint = 2;
pub const CU_TENSOR_MAP_SWIZZLE_128B: c_uint = 3;
pub const CU_TRSF_READ_AS_INTEGER: c_uint = 1;
pub const CU_TRSF_NORMALIZED_COORDINATES: c_uint = 2;

/// `CUdevice_attribute`.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum Attribute {
    MaxThreadsPerBlock = 1,
    MaxBlockDimX = 2,
    MaxBlockDimY = 3,
    MaxBlockDimZ = 4,
    MaxGridDimX = 5,
    MaxGridDimY = 6,
    MaxGridDimZ = 7,
    WarpSize = 10,
    MultiprocessorCount = 16,
    MaximumTexture1dWidth = 21,
    MaximumTexture2dHeight = 23,
    MaximumTexture3dDepth = 26,
    MaximumSurface1dWidth = 55,
    MaximumSurface2dHeight = 57,
    MaximumSurface3dDepth = 60,
    ComputeCapabilityMajor = 75,
    ComputeCapabilityMinor = 76,
    ConcurrentManagedAccess = 89,
    MaxSharedMemoryPerBlockOptin = 97,
}

/// `CUarray_format`.
#[repr(C)]
pub enum ArrayFormat {
    UnsignedInt8 = 0x01,
    UnsignedInt32 = 0x03,
    SignedInt32 = 0x0a,
    Float = 0x20,
}

/// `CUaddress_mode`.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum AddressMode {
    Wrap = 0,
    Clamp = 1,
    Mirror = 2,
    Border = 3,
}

/// `CUfilter_mode`.
#[repr(C)]
pub enum FilterMode {
    Point = 0,
    Linear = 1,
}

/// `CUmemorytype`.
#[repr(C)]
pub enum MemoryType {
    Array = 3,
    Unified = 4,
}

/// `CUDA_ARRAY3D_DESCRIPTOR`.
#[repr(C)]
pub struct ArrayDescriptor {
    /// The width, height and depth. An axis that the array lacks is zero.
    pub size: [usize; 3],
    pub format: ArrayFormat,
    pub channels: c_uint,
    pub flags: c_uint,
}

/// `CUDA_RESOURCE_DESC`, whose union of 128 bytes holds an array.
#[repr(C)]
pub struct ResourceDescriptor {
    pub kind: c_uint,
    pub array: CUarray,
    pub rest_of_union: [c_int; 30],
    pub flags: c_uint,
}

/// `CUDA_TEXTURE_DESC`.
#[repr(C)]
pub struct TextureDescriptor {
    pub address_modes: [AddressMode; 3],
    pub filter_mode: FilterMode,
    pub flags: c_uint,
    /// The fields for anisotropy, mipmaps and the border's colour, and reserved ones. Zero is the
    /// default of each.
    pub rest: [c_uint; 21],
}

/// The fields that `CUDA_MEMCPY3D` has once for the source and once for the destination.
#[repr(C)]
pub struct CopySide {
    /// The x in bytes, y and z.
    pub origin: [usize; 3],
    pub level_of_detail: usize,
    pub memory_type: MemoryType,
    pub host: *mut c_void,
    pub device: u64,
    pub array: CUarray,
    pub reserved: *mut c_void,
    pub pitch: usize,
    pub height: usize,
}

impl CopySide {
    /// Rows of `pitch` bytes at `address`, `height` of them to a layer.
    pub fn linear(address: u64, pitch: usize, height: usize) -> Self {
        Self {
            origin: [0; 3],
            level_of_detail: 0,
            memory_type: MemoryType::Unified,
            host: ptr::null_mut(),
            device: address,
            array: ptr::null_mut(),
            reserved: ptr::null_mut(),
            pitch,
            height,
        }
    }
}

/// `CUDA_MEMCPY3D`.
#[repr(C)]
pub struct Copy3d {
    pub source: CopySide,
    pub destination: CopySide,
    /// The width in bytes, the height and the depth.
    pub size: [usize; 3],
}

/// `CUDA_KERNEL_NODE_PARAMS_v1`.
#[repr(C)]
pub struct KernelNode {
    pub function: CUfunction,
    pub grid: [c_uint; 3],
    pub block: [c_uint; 3],
    pub shared_bytes: c_uint,
    pub parameters: *mut *mut c_void,
    pub extra: *mut *mut c_void,
}

/// `CUDA_MEMSET_NODE_PARAMS`.
#[repr(C)]
pub struct FillNode {
    pub address: u64,
    pub pitch: usize,
    pub value: c_uint,
    pub element_bytes: c_uint,
    pub width: usize,
    pub height: usize,
}

const _: () = {
    assert!(size_of::<KernelNode>() == 56 && size_of::<FillNode>() == 40);
    assert!(size_of::<ArrayDescriptor>() == 40 && size_of::<ResourceDescriptor>() == 144);
    assert!(size_of::<TextureDescriptor>() == 104 && size_of::<Copy3d>() == 200);
};

/// A `CUresult` other than success.
#[derive(Clone, Copy)]
pub struct DriverError {
    pub code: c_uint,
    api: &'static Api,
}

impl fmt::Display for DriverError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut text, mut name) = (ptr::null(), ptr::null());
        // SAFETY: a call that succeeds gives a static C string.
        unsafe {
            let described = self.api.cuGetErrorString(self.code, &mut text);
            if described.and(self.api.cuGetErrorName(self.code, &mut name)).is_err() {
                return write!(f, "error {}", self.code);
            }
            let [text, name] = [text, name].map(|it| CStr::from_ptr(it).to_string_lossy());
            write!(f, "{text} ({name})")
        }
    }
}

impl From<DriverError> for Error {
    fn from(error: DriverError) -> Self {
        let (backend, code, reason) = (Backend::Cuda, error.code as i32, error.to_string());
        match error.code {
            CUDA_ERROR_OUT_OF_MEMORY => Self::OutOfMemory { bytes: 0, code: Some(code) },
            // After each of these the context can run nothing more: faults of memory and of the hardware,
            // a watchdog, a trap, a stopped MPS server, and `CUDA_ERROR_UNKNOWN`.
            214 | 220 | 226 | 700 | 702 | 709 | 710 | 714..=719 | 721 | 810 | 911 | 999 => {
                Self::DeviceLost { backend, code, reason }
            }
            _ => Self::Driver { backend, code: Some(code), reason },
        }
    }
}

impl Api {
    /// Loads the driver's library, once for the process.
    pub fn get() -> Result<&'static Self, String> {
        const LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };
        static API: OnceLock<Result<Api, String>> = OnceLock::new();
        let load = || {
            // SAFETY: NVIDIA's library may be loaded at any time.
            let library = unsafe { Library::new(LIBRARY) }
                .map_err(|_| "NVIDIA's driver library was not found; install the driver")?;
            Self::resolve(library).map_err(|symbol| {
                format!("NVIDIA's driver lacks `{symbol}`; install one for CUDA 12 or later")
            })
        };
        API.get_or_init(load).as_ref().map_err(String::clone)
    }
}

/// Declares [`Api`], with a method for each function that turns its `CUresult` into a `Result`.
macro_rules! driver_functions {
    ($($name:ident($($parameter:ident: $ty:ty),* $(,)?);)*) => {
        /// The loaded driver. Each method has the preconditions of the C function of its name.
        #[expect(non_snake_case, reason = "the names are NVIDIA's")]
        pub struct Api {
            $($name: unsafe extern "system" fn($($ty),*) -> c_uint,)*
            _library: Library,
        }

        #[expect(non_snake_case, clippy::too_many_arguments, reason = "the functions are NVIDIA's")]
        impl Api {
            /// The error is the name of a missing symbol.
            fn resolve(library: Library) -> Result<Self, &'static str> {
                Ok(Self {
                    // SAFETY: the type is the one in `cuda.h`, and `Self` keeps the library loaded.
                    $($name: *unsafe { library.get(stringify!($name).as_bytes()) }
                        .map_err(|_| stringify!($name))?,)*
                    _library: library,
                })
            }

            $(pub unsafe fn $name(&'static self, $($parameter: $ty),*) -> Result<(), DriverError> {
                // SAFETY: the caller meets the function's preconditions.
                match unsafe { (self.$name)($($parameter),*) } {
                    0 => Ok(()),
                    code => Err(DriverError { code, api: self }),
                }
            })*
        }
    };
}

driver_functions! {
    cuInit(flags: c_uint);
    cuDriverGetVersion(version: *mut c_int);
    cuGetErrorName(error: c_uint, name: *mut *const c_char);
    cuGetErrorString(error: c_uint, text: *mut *const c_char);

    cuDeviceGetCount(count: *mut c_int);
    cuDeviceGet(device: *mut CUdevice, ordinal: c_int);
    cuDeviceGetName(name: *mut c_char, room: c_int, device: CUdevice);
    cuDeviceTotalMem_v2(bytes: *mut usize, device: CUdevice);
    cuDeviceGetAttribute(value: *mut c_int, attribute: Attribute, device: CUdevice);
    cuDevicePrimaryCtxRetain(context: *mut CUcontext, device: CUdevice);
    cuDevicePrimaryCtxRelease_v2(device: CUdevice);
    cuCtxGetCurrent(context: *mut CUcontext);
    cuCtxSetCurrent(context: CUcontext);

    cuStreamCreate(stream: *mut CUstream, flags: c_uint);
    cuStreamDestroy_v2(stream: CUstream);
    cuStreamWaitEvent(stream: CUstream, event: CUevent, flags: c_uint);
    cuEventCreate(event: *mut CUevent, flags: c_uint);
    cuEventRecord(event: CUevent, stream: CUstream);
    cuEventQuery(event: CUevent);
    cuEventSynchronize(event: CUevent);
    cuEventElapsedTime(milliseconds: *mut f32, start: CUevent, end: CUevent);
    cuEventDestroy_v2(event: CUevent);

    cuMemAlloc_v2(address: *mut u64, bytes: usize);
    cuMemAllocManaged(address: *mut u64, bytes: usize, flags: c_uint);
    cuMemHostAlloc(start: *mut *mut c_void, bytes: usize, flags: c_uint);
    cuMemFree_v2(address: u64);
    cuMemFreeHost(start: *mut c_void);
    cuMemsetD32Async(address: u64, word: c_uint, count: usize, stream: CUstream);
    cuMemcpyAsync(to: u64, from: u64, bytes: usize, stream: CUstream);
    cuMemcpy3DAsync_v2(copy: *const Copy3d, stream: CUstream);

    cuArray3DCreate_v2(array: *mut CUarray, descriptor: *const ArrayDescriptor);
    cuArrayDestroy(array: CUarray);
    cuTexObjectCreate(
        object: *mut u64,
        resource: *const ResourceDescriptor,
        texture: *const TextureDescriptor,
        view: *const c_void,
    );
    cuTexObjectDestroy(object: u64);
    cuSurfObjectCreate(object: *mut u64, resource: *const ResourceDescriptor);
    cuSurfObjectDestroy(object: u64);
    cuTensorMapEncodeTiled(
        map: *mut TensorMap,
        element: c_uint,
        rank: u32,
        address: *mut c_void,
        sizes: *const u64,
        strides: *const u64,
        box_sizes: *const u32,
        steps: *const u32,
        interleave: c_uint,
        swizzle: c_uint,
        promotion: c_uint,
        fill: c_uint,
    );

    cuGraphCreate(graph: *mut CUgraph, flags: c_uint);
    cuGraphAddKernelNode(
        node: *mut CUgraphNode,
        graph: CUgraph,
        after: *const CUgraphNode,
        count: usize,
        kernel: *const KernelNode,
    );
    cuGraphAddMemcpyNode(
        node: *mut CUgraphNode,
        graph: CUgraph,
        after: *const CUgraphNode,
        count: usize,
        copy: *const Copy3d,
        context: CUcontext,
    );
    cuGraphAddMemsetNode(
        node: *mut CUgraphNode,
        graph: CUgraph,
        after: *const CUgraphNode,
        count: usize,
        fill: *const FillNode,
        context: CUcontext,
    );
    cuGraphInstantiateWithFlags(instance: *mut CUgraphExec, graph: CUgraph, flags: u64);
    cuGraphLaunch(instance: CUgraphExec, stream: CUstream);
    cuGraphExecDestroy(instance: CUgraphExec);
    cuGraphDestroy(graph: CUgraph);

    cuModuleLoadData(module: *mut CUmodule, image: *const c_void);
    cuModuleUnload(module: CUmodule);
    cuModuleGetFunction(function: *mut CUfunction, module: CUmodule, name: *const c_char);
    cuModuleGetGlobal_v2(address: *mut u64, bytes: *mut usize, module: CUmodule, name: *const c_char);
    cuFuncGetAttribute(value: *mut c_int, attribute: c_uint, function: CUfunction);
    cuFuncSetAttribute(function: CUfunction, attribute: c_uint, value: c_int);
    cuLaunchKernel(
        function: CUfunction,
        grid_x: c_uint,
        grid_y: c_uint,
        grid_z: c_uint,
        block_x: c_uint,
        block_y: c_uint,
        block_z: c_uint,
        shared_bytes: c_uint,
        stream: CUstream,
        parameters: *mut *mut c_void,
        extra: *mut *mut c_void,
    );
}
