//! Finds cooperative matrices that tile kernels can use, as `dcompute/src/platform/gpu/tiles/cooperative.rs` describes.

use super::physical::has_extension;
use crate::MatrixHardware;
use ash::vk::{self, ComponentTypeKHR as Component};
use std::ffi::{CStr, c_void};

/// ash does not know this extension yet. Its structure and its type of component have the same number.
pub const BFLOAT16_EXTENSION: &CStr = c"VK_KHR_shader_bfloat16";
const BFLOAT16_NUMBER: i32 = 1_000_141_000;

/// `VkPhysicalDeviceShaderBfloat16FeaturesKHR`.
#[repr(C)]
pub struct Bfloat16Features {
    kind: vk::StructureType,
    next: *mut c_void,
    has_type: vk::Bool32,
    has_dot_product: vk::Bool32,
    has_matrices: vk::Bool32,
}

impl Bfloat16Features {
    /// With the features that matrices need set to `value`.
    pub fn new(value: vk::Bool32) -> Self {
        let kind = vk::StructureType::from_raw(BFLOAT16_NUMBER);
        Self {
            kind,
            next: std::ptr::null_mut(),
            has_type: value,
            has_dot_product: vk::FALSE,
            has_matrices: value,
        }
    }
}

// SAFETY: it has the layout of a Vulkan structure that may extend this one.
unsafe impl vk::ExtendsPhysicalDeviceFeatures2 for Bfloat16Features {}
// SAFETY: it has the layout of a Vulkan structure that may extend this one.
unsafe impl vk::ExtendsDeviceCreateInfo for Bfloat16Features {}

/// The largest module for cooperative matrices takes almost this much shared memory, and this many threads.
const SHARED_BYTES: u32 = 32 << 10;
const THREADS: u32 = 256;

/// The matrices that a device's pipelines use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Matrices {
    /// The value of each `MatrixSize`.
    pub sizes: [u32; 4],
    /// The size of subgroup that a pipeline must ask for, unless the device has no other.
    pub required_lanes: Option<u32>,
    pub hardware: MatrixHardware,
}

impl Matrices {
    pub fn find(
        entry: &ash::Entry,
        instance: &ash::Instance,
        device: vk::PhysicalDevice,
        extensions: &[vk::ExtensionProperties],
    ) -> Option<Self> {
        let has = |name| has_extension(extensions, name);
        (has(vk::KHR_COOPERATIVE_MATRIX_NAME) && has(vk::EXT_SUBGROUP_SIZE_CONTROL_NAME))
            .then_some(())?;
        let mut matrices = vk::PhysicalDeviceCooperativeMatrixFeaturesKHR::default();
        let mut stages = vk::PhysicalDeviceCooperativeMatrixPropertiesKHR::default();
        let mut control = vk::PhysicalDeviceSubgroupSizeControlFeatures::default();
        let mut lanes = vk::PhysicalDeviceSubgroupSizeControlProperties::default();
        let (mut has_12, mut bfloat16) =
            (vk::PhysicalDeviceVulkan12Features::default(), Bfloat16Features::new(vk::FALSE));
        let mut features = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut matrices)
            .push_next(&mut control)
            .push_next(&mut has_12);
        if has(BFLOAT16_EXTENSION) {
            features = features.push_next(&mut bfloat16);
        }
        let mut properties =
            vk::PhysicalDeviceProperties2::default().push_next(&mut stages).push_next(&mut lanes);
        let extension = ash::khr::cooperative_matrix::Instance::new(entry, instance);
        // SAFETY: the device has the extensions of these structures and of this function.
        let mut offered = unsafe {
            instance.get_physical_device_features2(device, &mut features);
            instance.get_physical_device_properties2(device, &mut properties);
            extension.get_physical_device_cooperative_matrix_properties(device).ok()?
        };
        let limits = properties.properties.limits;
        let needed = [
            matrices.cooperative_matrix,
            control.subgroup_size_control,
            control.compute_full_subgroups,
            has_12.shader_float16,
        ];
        (needed == [vk::TRUE; 4]
            && stages.cooperative_matrix_supported_stages.contains(vk::ShaderStageFlags::COMPUTE)
            && limits.max_compute_shared_memory_size >= SHARED_BYTES)
            .then_some(())?;
        offered.retain(|it| match it.a_type {
            Component::SINT8 => has_12.shader_int8 == vk::TRUE,
            other if other.as_raw() == BFLOAT16_NUMBER => {
                bfloat16.has_type & bfloat16.has_matrices == vk::TRUE
            }
            _ => true,
        });
        let can_require =
            lanes.required_subgroup_size_stages.contains(vk::ShaderStageFlags::COMPUTE);
        let allows = |size: u32| match can_require {
            true => {
                (lanes.min_subgroup_size..=lanes.max_subgroup_size).contains(&size)
                    && THREADS / size <= lanes.max_compute_workgroup_subgroups
            }
            false => [lanes.min_subgroup_size, lanes.max_subgroup_size] == [size; 2],
        };
        Self::choose(&offered, allows)
            .map(|it| Self { required_lanes: it.required_lanes.filter(|_| can_require), ..it })
    }

    /// Takes the largest sums of `f16` of which each lane has 8, in a size of subgroup that the device `allows`.
    fn choose(
        offered: &[vk::CooperativeMatrixPropertiesKHR],
        allows: impl Fn(u32) -> bool,
    ) -> Option<Self> {
        [[16, 16], [8, 16], [16, 8], [8, 8]]
            .into_iter()
            .filter(|[rows, columns]| allows(rows * columns / 8))
            .find_map(|[rows, columns]| {
                let has = |factor, sum, depth| {
                    offered.iter().any(|it| {
                        [it.m_size, it.n_size, it.k_size] == [rows, columns, depth]
                            && [it.a_type, it.b_type, it.c_type, it.result_type]
                                == [factor, factor, sum, sum]
                            && (it.scope, it.saturating_accumulation)
                                == (vk::ScopeKHR::SUBGROUP, vk::FALSE)
                    })
                };
                let half_depth = [16, 8]
                    .into_iter()
                    .find(|&depth| has(Component::FLOAT16, Component::FLOAT32, depth))?;
                let byte_depth = [32, 16, 8]
                    .into_iter()
                    .find(|&depth| has(Component::SINT8, Component::SINT32, depth));
                let bf16 =
                    has(Component::from_raw(BFLOAT16_NUMBER), Component::FLOAT32, half_depth);
                Some(Self {
                    sizes: [rows, columns, half_depth, byte_depth.unwrap_or(16)],
                    required_lanes: Some(rows * columns / 8),
                    hardware: MatrixHardware {
                        f16: true,
                        bf16,
                        tf32: false,
                        i8: byte_depth.is_some(),
                    },
                })
            })
    }
}

#[test]
fn the_sums_must_give_each_lane_eight_elements() {
    let shape = |[m, n, k]: [u32; 3], factor, sum| {
        let sizes = vk::CooperativeMatrixPropertiesKHR::default().m_size(m).n_size(n).k_size(k);
        sizes
            .a_type(factor)
            .b_type(factor)
            .c_type(sum)
            .result_type(sum)
            .scope(vk::ScopeKHR::SUBGROUP)
    };
    let half = |sizes| shape(sizes, Component::FLOAT16, Component::FLOAT32);
    let offered = [
        half([16, 8, 8]),
        half([16, 16, 16]),
        shape([16, 16, 32], Component::SINT8, Component::SINT32),
    ];
    let chosen = |lanes| {
        Matrices::choose(&offered, |size| size == lanes)
            .map(|it| (it.sizes, it.hardware.i8, it.hardware.bf16))
    };
    assert_eq!(
        [32, 16, 64].map(chosen),
        [Some(([16, 16, 16, 32], true, false)), Some(([16, 8, 8, 16], false, false)), None]
    );
}
