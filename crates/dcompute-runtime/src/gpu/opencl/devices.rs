//! Lists the devices of all platforms, and finds what each can do.

use crate::{Backend, Properties, gpu::Abilities};
use dcompute_abi::image::MAX_AXIS;
use dcompute_manifest::{Need, target::Target};
use opencl3::device::*;
use opencl3::error_codes::{CL_PLATFORM_NOT_FOUND_KHR, ClError, DLOPEN_RUNTIME_LOAD_FAILED};
use opencl3::platform::get_platforms;
use std::sync::OnceLock;

/// The compiler takes no block to be larger.
const MAX_THREADS: usize = 1024;

/// A device that has all that our modules need.
pub struct Usable {
    pub device: Device,
    pub properties: Properties,
    pub abilities: Abilities,
    pub max_allocation: u64,
    /// The bytes that the locals of one block may take, if the driver does not check that.
    pub max_block_locals: Option<usize>,
    /// Whether the host can use a device's memory without mapping it.
    pub is_fine_grained: bool,
}

pub struct Survey {
    /// The preferred ones first.
    pub usable: Vec<Usable>,
    /// Each other device's name, with what is wrong with it.
    pub objections: Vec<String>,
}

/// Drivers are asked once, since some cannot start on two threads at a time.
pub fn survey() -> Result<&'static Survey, &'static String> {
    static SURVEY: OnceLock<Result<Survey, String>> = OnceLock::new();
    SURVEY.get_or_init(find).as_ref()
}

/// At least one device, or why there is none.
pub fn all() -> Result<&'static [Usable], String> {
    let Survey { usable, objections } = survey()?;
    let why = match (&usable[..], &objections[..]) {
        ([_, ..], _) => return Ok(usable),
        ([], []) => "no device was found".into(),
        ([], _) => objections.join(", and "),
    };
    Err(format!("{why}; install an OpenCL driver that takes SPIR-V"))
}

fn find() -> Result<Survey, String> {
    let platforms = match get_platforms() {
        Ok(platforms) => platforms,
        Err(ClError(CL_PLATFORM_NOT_FOUND_KHR)) => Vec::new(),
        Err(ClError(DLOPEN_RUNTIME_LOAD_FAILED)) => {
            let remedy = "install it and a driver, or give its path in `OPENCL_DYLIB_PATH`";
            return Err(format!("its loader was not found; {remedy}"));
        }
        Err(error) => return Err(format!("its loader failed with {error}; reinstall it")),
    };
    let devices = platforms.iter().flat_map(|platform| platform.get_devices(CL_DEVICE_TYPE_ALL));
    let (mut usable, mut objections) = (Vec::new(), Vec::new());
    for (index, device) in devices.flatten().map(Device::new).enumerate() {
        let name = device.name().unwrap_or_else(|_| format!("device {index}"));
        let unanswered = |error| format!("answers a query with {error}");
        let described = Essentials::of(&device)
            .check()
            .and_then(|version| describe(device, version, index, &name).map_err(unanswered));
        match described {
            Ok(device) => usable.push(device),
            Err(objection) => objections.push(format!("{name} {objection}")),
        }
    }
    usable.sort_by_key(|each| each.properties.is_software);
    Ok(Survey { usable, objections })
}

/// What decides whether a device is usable. A driver may be too old to know a query, which counts as no.
#[derive(Clone)]
struct Essentials {
    languages: String,
    version: String,
    is_full_profile: bool,
    has_our_addresses: bool,
    shares_addresses: bool,
    /// The capabilities of atomics and of fences, which only OpenCL 3.0 reports.
    orderings: [u64; 2],
}

impl Essentials {
    fn of(device: &Device) -> Self {
        Self {
            languages: device.il_version().unwrap_or_default(),
            version: device.version().unwrap_or_default(),
            is_full_profile: device.profile().is_ok_and(|profile| profile == "FULL_PROFILE"),
            has_our_addresses: device.address_bits().is_ok_and(|bits| bits == 64)
                && device.endian_little().unwrap_or_default(),
            shares_addresses: device.svm_mem_capability() & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER != 0,
            orderings: [device.atomic_memory_capabilities(), device.atomic_fence_capabilities()]
                .map(Result::unwrap_or_default),
        }
    }

    /// Gives the version, as 21 for OpenCL 2.1, or else what is wrong with the device.
    fn check(&self) -> Result<u32, String> {
        // The form is `OpenCL <major>.<minor> <anything>`.
        let number = self.version.split(' ').nth(1).unwrap_or_default();
        let version = number.replace('.', "").parse().unwrap_or(0);
        let objection = if !self.languages.contains("SPIR-V_1.") {
            "takes no SPIR-V"
        } else if version < 21 {
            return Err(format!("has `{}`, which is older than 2.1", self.version));
        } else if !self.is_full_profile {
            "has only the embedded profile"
        } else if !self.has_our_addresses {
            "lacks 64-bit little-endian addresses"
        } else if !self.shares_addresses {
            "lacks shared virtual memory"
        } else {
            return Ok(version);
        };
        Err(objection.into())
    }

    /// Whether it has sequentially consistent fences among all its threads. OpenCL 2 has them without saying so.
    fn has_device_fences(&self, version: u32) -> bool {
        let [atomics, fences] = self.orderings;
        let has_scope = atomics & fences & CL_DEVICE_ATOMIC_SCOPE_DEVICE != 0;
        version < 30 || has_scope && fences & CL_DEVICE_ATOMIC_ORDER_SEQ_CST != 0
    }
}

fn describe(device: Device, version: u32, index: usize, name: &str) -> opencl3::Result<Usable> {
    let (extensions, sides) = (device.extensions()?, device.max_work_item_sizes()?);
    let has = |wanted| extensions.split(' ').any(|extension| extension == wanted);
    let mut lacks = Vec::new();
    if device.double_fp_config().unwrap_or_default() == 0 {
        lacks.push(Need::Float64);
    }
    if !has("cl_khr_int64_base_atomics") || !has("cl_khr_int64_extended_atomics") {
        lacks.extend([Need::Atomics64, Need::SharedAtomics64]);
    }
    if !Essentials::of(&device).has_device_fences(version) {
        lacks.push(Need::DeviceFences);
    }
    let mut max_image_side = [0; 3];
    if device.image_support()? && device.max_read_write_image_args()? > 0 {
        let (width, height) = (device.image2d_max_width()?, device.image2d_max_height()?);
        let volume = device.image3d_max_width()?.min(device.image3d_max_height()?);
        max_image_side = [width, width.min(height), volume.min(device.image3d_max_depth()?)];
    }
    let side = |axis| sides.get(axis).map_or(1, |&side: &usize| side.min(MAX_THREADS) as u32);
    let properties = Properties {
        backend: Backend::OpenCl,
        index,
        name: name.into(),
        is_software: device.dev_type()? & CL_DEVICE_TYPE_CPU != 0,
        memory_bytes: Some(device.global_mem_size()?),
        max_threads: device.max_work_group_size()?.min(MAX_THREADS) as u32,
        max_block: [0, 1, 2].map(side),
        max_shared_bytes: device.local_mem_size()? as usize,
        max_image_side: max_image_side.map(|side| side.min(MAX_AXIS)),
        subgroup_size: 1,
        multiprocessors: Some(device.max_compute_units()?),
        matrix_hardware: Default::default(),
        // OpenCL requires them in `f64`.
        subnormals: crate::Subnormals {
            are_kept_in_f32: device.single_fp_config()? & opencl3::device::CL_FP_DENORM != 0,
            are_kept_in_f64: true,
        },
    };
    // OpenCL has no query for this. A driver may count the threads along an axis in 32 bits.
    let max_grid = [1 << 21, 65_535, 65_535];
    Ok(Usable {
        max_block_locals: properties.is_software.then(super::stack::room).flatten(),
        properties,
        abilities: Abilities { target: Target::OpenCl { version }, lacks, max_grid },
        max_allocation: device.max_mem_alloc_size()?,
        is_fine_grained: device.svm_mem_capability() & CL_DEVICE_SVM_FINE_GRAIN_BUFFER != 0,
        device,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn device(change: impl FnOnce(&mut Essentials)) -> Essentials {
        let mut device = Essentials {
            languages: "SPIR-V_1.1 SPIR-V_1.0".into(),
            version: "OpenCL 3.0 Example 7.1".into(),
            is_full_profile: true,
            has_our_addresses: true,
            shares_addresses: true,
            orderings: [!0; 2],
        };
        change(&mut device);
        device
    }

    #[test]
    fn an_unusable_device_is_given_its_reason() {
        let objection = |change: fn(&mut Essentials)| device(change).check().unwrap_err();
        assert_eq!(objection(|it| it.languages.clear()), "takes no SPIR-V");
        assert_eq!(objection(|it| it.shares_addresses = false), "lacks shared virtual memory");
        assert!(objection(|it| it.version = "OpenCL 1.2 X".into()).ends_with("older than 2.1"));
    }

    #[test]
    fn a_device_with_only_the_scope_of_a_block_is_usable_but_lacks_device_fences() {
        assert!(device(|_| {}).has_device_fences(30));
        let narrow = device(|it| it.orderings = [CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP; 2]);
        assert_eq!((narrow.check(), narrow.has_device_fences(30)), (Ok(30), false));
    }

    #[test]
    fn opencl_2_has_every_ordering_without_saying_so() {
        let old = device(|it| (it.version, it.orderings) = ("OpenCL 2.1 ".into(), [0; 2]));
        assert_eq!((old.check(), old.has_device_fences(21)), (Ok(21), true));
    }
}
