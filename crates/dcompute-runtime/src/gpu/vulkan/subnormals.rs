//! Asks a driver to keep subnormal numbers.
//!
//! A module that asks for this is invalid on a device that cannot do it, and one module serves all
//! devices. So the request is added as the module is loaded.

use crate::Subnormals;
use ash::vk;

const HEADER_WORDS: usize = 5;
/// The first words of two instructions: a length and an opcode.
const CAPABILITY: u32 = 2 << 16 | 17;
const EXECUTION_MODE_WITH_WIDTH: u32 = 4 << 16 | 16;

const CAPABILITY_DENORM_PRESERVE: u32 = 4464;
const DENORM_PRESERVE: u32 = 4459;
const DENORM_FLUSH_TO_ZERO: u32 = 4460;
const ROUNDING_MODE_RTE: u32 = 4462;

/// What the driver does once it is asked.
pub fn of_driver(driver: &vk::PhysicalDeviceVulkan12Properties) -> Subnormals {
    // NVIDIA's driver obeys the request, but does not report that it can. vkd3d-proton relies on this
    // too. Unasked, it keeps subnormal numbers in arithmetic, and takes them for zero in comparisons.
    let is_nvidia = driver.driver_id == vk::DriverId::NVIDIA_PROPRIETARY;
    Subnormals {
        are_kept_in_f32: is_nvidia || driver.shader_denorm_preserve_float32 == vk::TRUE,
        are_kept_in_f64: is_nvidia || driver.shader_denorm_preserve_float64 == vk::TRUE,
    }
}

/// Adds the request for each width of float whose rounding `module` chooses, as ours do for each
/// that they use. A foreign module that chooses what happens to subnormal numbers stays as it is.
pub fn request(module: &mut Vec<u32>, device: Subnormals) {
    let (mut at, mut modes, mut end_of_modes) = (HEADER_WORDS, Vec::new(), 0);
    while let Some(&first) = module.get(at) {
        if let [EXECUTION_MODE_WITH_WIDTH, entry, mode, width, ..] = module[at..] {
            match (mode, width) {
                (DENORM_PRESERVE | DENORM_FLUSH_TO_ZERO, _) => return,
                (ROUNDING_MODE_RTE, 32) if device.are_kept_in_f32 => modes.push([entry, width]),
                (ROUNDING_MODE_RTE, 64) if device.are_kept_in_f64 => modes.push([entry, width]),
                _ => {}
            }
            end_of_modes = at + 4;
        }
        at += (first as usize >> 16).max(1);
    }
    if !modes.is_empty() {
        let mode =
            |[entry, width]: [u32; 2]| [EXECUTION_MODE_WITH_WIDTH, entry, DENORM_PRESERVE, width];
        module.splice(end_of_modes..end_of_modes, modes.into_iter().flat_map(mode));
        module.splice(HEADER_WORDS..HEADER_WORDS, [CAPABILITY, CAPABILITY_DENORM_PRESERVE]);
    }
}

#[test]
fn the_request_is_added_for_each_width_that_the_device_keeps() {
    let mode = |mode, width| [EXECUTION_MODE_WITH_WIDTH, 9, mode, width];
    let (header, rest) = ([7; HEADER_WORDS], [2 << 16 | 19, 3]);
    let modes = [mode(ROUNDING_MODE_RTE, 32), mode(ROUNDING_MODE_RTE, 64)].concat();
    let requested = |modes: &[u32], are_kept_in_f64| {
        let mut module = [&header, modes, &rest].concat();
        request(&mut module, Subnormals { are_kept_in_f32: false, are_kept_in_f64 });
        module
    };
    let capability = [CAPABILITY, CAPABILITY_DENORM_PRESERVE];
    let expected = [&header, &capability[..], &modes, &mode(DENORM_PRESERVE, 64), &rest].concat();
    assert_eq!(requested(&modes, true), expected);
    assert_eq!(requested(&modes, false), [&header, &modes[..], &rest].concat());
    let flushing = [&modes[..], &mode(DENORM_FLUSH_TO_ZERO, 64)].concat();
    assert_eq!(requested(&flushing, true), [&header, &flushing[..], &rest].concat());
}
