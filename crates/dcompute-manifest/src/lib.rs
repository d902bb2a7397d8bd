//! The JSON file that describes a device crate's modules to the runtime.
//!
//! Users commit these files, so a later runtime must read every released [`FORMAT`].
//!
//! This is apart from `dcompute-abi` because it needs `std`. If the device library linked that,
//! `x.sin()` in a kernel would call the method of `std` on the CPU, and give other bits than a GPU.

pub mod guard;
pub mod opencl;
pub mod panic_table;
mod spelling;
pub mod target;

use crate::{guard::Guard, panic_table::PanicTable, target::Target};
use dcompute_abi::launch::{CONSTANT_BYTES, LaunchHeader};
use dcompute_abi::{image::ImageType, record::ParameterKind, tiles::TensorMap};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeSet, fmt, num::NonZeroU32};

/// The version of the manifest, and of the layouts in [`dcompute_abi::launch`] and [`dcompute_abi::report`].
///
/// In format 1 each module had a data file of its own, and its `constants` were a [`DataFile`].
pub const FORMAT: u32 = 2;

/// The kernels of one device crate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    /// [`FORMAT`] when the file was written.
    pub format: u32,
    /// The kernels, sorted by name.
    pub kernels: Vec<Kernel>,
    /// The files that hold the modules' constants. A crate has at most one, except in format 1.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub data: Vec<DataFile>,
}

/// One kernel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kernel {
    /// The function's name.
    pub name: String,
    /// The entry point's name in every module: the same, but in ASCII, and never one that PTX reserves.
    pub entry: String,
    /// Threads per block, unless the launch chooses.
    pub block: Option<[u32; 3]>,
    /// Whether it can reach a barrier or a subgroup operation.
    pub cooperates: bool,
    /// Where the methods of `std` would give it wrong results on the CPU.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub far_off_in_std: Option<FarOff>,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// What its panic records refer to.
    pub panics: PanicTable,
    /// One module per target, and then any that are specialised. A tile kernel may have more for one target,
    /// of which the later ones are faster.
    pub modules: Vec<Module>,
}

/// The platforms on which a float method of `std` is further off than the device library's bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FarOff {
    /// `sin`, `cos`, `sin_cos`, `powf` and `mul_add`, which MinGW's C library computes.
    UnderMingw,
    /// `acosh` and `atanh`, by hundreds of ULP near 1.
    Everywhere,
}

/// One parameter of a kernel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// How it is passed.
    #[serde(with = "spelling::Kind")]
    pub kind: ParameterKind,
    /// The size of the value or of one element.
    pub size: usize,
    /// The alignment of the value or of one element.
    pub align: usize,
    /// The type of a texture or surface.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(serialize_with = "spelling::write_image", deserialize_with = "spelling::read_image")]
    pub image: Option<ImageType>,
    /// For the buffer of a `TileMut`, the rows and columns of a tile. The parameter before it is its layout.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tile: Option<[u32; 2]>,
}

/// The bytes that each `Constant<T>` among `parameters` may take.
pub fn constant_capacity(parameters: &[Parameter]) -> usize {
    let constants = parameters.iter().filter(|each| each.kind == ParameterKind::Constant);
    let align = constants.clone().map(|each| each.align).max().unwrap_or(1);
    CONSTANT_BYTES / constants.count().max(1) / align * align
}

/// The PTX variable that the host fills for the `Constant<T>` parameter at `index`.
pub fn constant_symbol(index: usize) -> String {
    format!("__dcompute_constant_{index}")
}

impl Parameter {
    /// A value that holds `count` of `T`, unless that is zero.
    fn array<T>(name: &str, count: usize) -> Option<Self> {
        (count > 0).then(|| Self {
            name: name.into(),
            kind: ParameterKind::Value,
            size: count * size_of::<T>(),
            align: align_of::<T>(),
            image: None,
            tile: None,
        })
    }

    /// How many parameters of the entry point stand for this one.
    pub fn field_count(&self) -> usize {
        match self.kind {
            ParameterKind::Value => usize::from(self.size > 0),
            kind => 1 + usize::from(kind.has_length()),
        }
    }
}

/// Where the arguments lie in a parameter block: after the header, as the fields of a C struct.
///
/// A buffer is its 64-bit address, followed by its 64-bit length if the kind has one. A shared array
/// has its offset in place of an address, and an image its handle and packed size. A value of no
/// size takes no room and needs no alignment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParameterLayout {
    /// The offset of each argument.
    pub offsets: Vec<usize>,
    /// The end of the last argument.
    pub size: usize,
}

impl ParameterLayout {
    /// Lays `parameters` out.
    pub fn of(parameters: &[Parameter]) -> Self {
        let mut end = size_of::<LaunchHeader>();
        let place = |parameter: &Parameter| {
            let (size, align) = match parameter.kind {
                ParameterKind::Value if parameter.size == 0 => (0, 1),
                ParameterKind::Value => (parameter.size, parameter.align),
                kind if kind.has_length() => (16, 8),
                _ => (8, 8),
            };
            end = end.next_multiple_of(align) + size;
            end - size
        };
        Self { offsets: parameters.iter().map(place).collect(), size: end }
    }
}

/// One kernel, compiled for one target.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Module {
    /// The target.
    pub target: Target,
    /// The name of the PTX or SPIR-V file.
    pub file: String,
    /// How many blocks of a launch, along x, one of the driver's stands for.
    pub items_per_thread: NonZeroU32,
    /// The shared memory that a block takes, without the launch-sized arrays.
    pub shared_bytes: usize,
    /// On CUDA, the part of that which a launch must add to its dynamic shared memory: all or none.
    #[serde(default)]
    pub dynamic_shared_bytes: usize,
    /// On CUDA, the indices of the layouts of those matrices that it may read through TMA. If there are any, it takes
    /// an array with a `TensorMap` for each, after the kernel's own parameters.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tensor_maps: Vec<usize>,
    /// On OpenCL, about how much memory a thread's locals take. Elsewhere it is zero.
    #[serde(default)]
    pub private_bytes: usize,
    /// On Vulkan, the scratch memory that each thread of a dispatch takes. Elsewhere it is zero.
    #[serde(default)]
    pub scratch_bytes: usize,
    /// On Vulkan, how many of the last `NoContraction` decorations are on operations that may be fused.
    #[serde(default)]
    pub fusible_operations: usize,
    /// The optional device features that it uses.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub needs: BTreeSet<Need>,
    /// Where its constants lie, unless it has none or holds them itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub constants: Option<Constants>,
    /// If the module is specialised, the launches that it serves. The target's other module serves all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guard: Option<Guard>,
}

impl Module {
    /// The parameter that it takes after the kernel's own. No tile kernel is specialised, so there is at most one.
    pub fn further_parameter(&self) -> Option<Parameter> {
        let tensor_maps = Parameter::array::<TensorMap>("tensor maps", self.tensor_maps.len());
        self.guard.as_ref().and_then(Guard::parameter).or(tensor_maps)
    }
}

/// The place that a module's launch header must point to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Constants {
    /// The name of one of the manifest's data files.
    pub file: String,
    /// The place's offset in that file.
    #[serde(default)]
    pub offset: usize,
}

/// Constants and statics, which the runtime uploads once for all modules that use them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DataFile {
    /// The name of the file that holds the bytes.
    pub file: String,
    /// The alignment that they need.
    pub align: usize,
    /// The offsets of the 64-bit words to which the data's own device address is added.
    pub relocations: Vec<usize>,
}

/// A feature that a kernel uses and that a device may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Need {
    /// Arithmetic on `f64`.
    Float64,
    /// Single bytes of global memory.
    Storage8,
    /// Pairs of bytes of global memory.
    Storage16,
    /// 64-bit atomics in global memory.
    Atomics64,
    /// 64-bit atomics in shared memory.
    SharedAtomics64,
    /// Rounding to nearest, signed zeros, infinities and NaNs in `f32` arithmetic.
    ExactFloat32,
    /// Rounding to nearest, signed zeros, infinities and NaNs in `f64` arithmetic.
    ExactFloat64,
    /// Ballots and shuffles among the lanes of a subgroup.
    Subgroups,
    /// Surfaces whose texels are single bytes.
    ByteSurfaces,
    /// Fences among all threads of the device, which every ordering but `Relaxed` takes.
    DeviceFences,
    /// Cooperative matrices of `f16`. A module that needs those of another type needs these too.
    MatricesF16,
    /// Cooperative matrices of `bf16`.
    MatricesBf16,
    /// Cooperative matrices of `i8`.
    MatricesI8,
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Float64 => "`f64` arithmetic",
            Self::Storage8 => "8-bit storage",
            Self::Storage16 => "16-bit storage",
            Self::Atomics64 => "64-bit atomics",
            Self::SharedAtomics64 => "64-bit atomics in shared memory",
            Self::ExactFloat32 => "IEEE rounding, infinities, NaNs and signed zeros in `f32`",
            Self::ExactFloat64 => "IEEE rounding, infinities, NaNs and signed zeros in `f64`",
            Self::Subgroups => "subgroup ballots and shuffles",
            Self::ByteSurfaces => "surfaces of single bytes",
            Self::DeviceFences => "fences and ordered atomics among all its threads",
            Self::MatricesF16 => "cooperative matrices of `f16`",
            Self::MatricesBf16 => "cooperative matrices of `bf16`",
            Self::MatricesI8 => "cooperative matrices of `i8`",
        })
    }
}
