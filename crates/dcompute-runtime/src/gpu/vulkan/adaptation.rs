//! Fits a module to a device as it is loaded.
//!
//! One module serves all devices, and a module that asks for what its device cannot do is invalid. So such
//! requests are added or taken out here.

use super::physical::Physical;
use crate::Subnormals;
use ash::vk;
use dcompute_manifest::{Module, Need};

const HEADER_WORDS: usize = 5;
/// The first words of instructions: a length and an opcode.
const CAPABILITY: u32 = 2 << 16 | 17;
const EXECUTION_MODE: u32 = 3 << 16 | 16;
const EXECUTION_MODE_WITH_WIDTH: u32 = 4 << 16 | 16;
const DECORATE: u32 = 3 << 16 | 71;
const OPCODE_EXTENSION: u32 = 10;
const OPCODE_ENTRY_POINT: u32 = 15;

const NO_CONTRACTION: u32 = 42;
const MAXIMALLY_RECONVERGES: u32 = 6023;
const RECONVERGENCE_EXTENSION: &[u8; 32] = b"SPV_KHR_maximal_reconvergence\0\0\0";

/// Execution modes for floats. The capability for each is five more.
const DENORM_PRESERVE: u32 = 4459;
const DENORM_FLUSH_TO_ZERO: u32 = 4460;
const SIGNED_ZERO_INF_NAN_PRESERVE: u32 = 4461;
const ROUNDING_MODE_RTE: u32 = 4462;

const fn capability_for(float_mode: u32) -> u32 {
    float_mode + 5
}

/// What the driver does with subnormal numbers once it is asked to keep them.
pub fn subnormals_of(driver: &vk::PhysicalDeviceVulkan12Properties) -> Subnormals {
    // NVIDIA's driver obeys the request, but does not report that it can. vkd3d-proton relies on this
    // too. Unasked, it keeps subnormal numbers in arithmetic, and takes them for zero in comparisons.
    let is_nvidia = driver.driver_id == vk::DriverId::NVIDIA_PROPRIETARY;
    Subnormals {
        are_kept_in_f32: is_nvidia || driver.shader_denorm_preserve_float32 == vk::TRUE,
        are_kept_in_f64: is_nvidia || driver.shader_denorm_preserve_float64 == vk::TRUE,
    }
}

/// `description` is the manifest's, unless the module is foreign.
pub fn adapt(words: &[u32], device: &Physical, description: Option<&Module>) -> Vec<u32> {
    let mut module = Instructions::of(words);
    module.keep_subnormals(device.properties.subnormals);
    if let Some(description) = description {
        for (need, width) in [(Need::ExactFloat32, 32), (Need::ExactFloat64, 64)] {
            if device.abilities.lacks.contains(&need) {
                module.give_up_exactness(width);
            }
        }
        if device.can_reconverge && description.needs.contains(&Need::Subgroups) {
            module.demand_reconvergence();
        }
        if device.is_moltenvk {
            module.allow_fusing(description.fusible_operations);
        }
    }
    module.0.concat()
}

/// The header, and then each instruction.
struct Instructions(Vec<Vec<u32>>);

impl Instructions {
    fn of(mut words: &[u32]) -> Self {
        let (mut all, mut length) = (Vec::new(), HEADER_WORDS);
        while !words.is_empty() {
            let (first, rest) = words.split_at(length.min(words.len()));
            all.push(first.to_vec());
            (words, length) = (rest, rest.first().map_or(0, |&word| (word as usize >> 16).max(1)));
        }
        Self(all)
    }

    /// The entry point, the mode and the width of each execution mode for floats.
    fn float_modes(&self) -> impl Iterator<Item = [u32; 3]> {
        self.0.iter().filter_map(|instruction| match instruction[..] {
            [EXECUTION_MODE_WITH_WIDTH, entry, mode, width] => Some([entry, mode, width]),
            _ => None,
        })
    }

    fn add_mode(&mut self, mode: Vec<u32>) {
        let last_entry = self.0.iter().rposition(|it| it[0] & 0xffff == OPCODE_ENTRY_POINT);
        self.0.insert(last_entry.map_or(self.0.len(), |index| index + 1), mode);
    }

    /// Asks for that for each width of float whose rounding the module chooses, as ours do for each that they
    /// use. A foreign module that chooses what happens to subnormal numbers stays as it is.
    fn keep_subnormals(&mut self, device: Subnormals) {
        if self
            .float_modes()
            .any(|[_, mode, _]| matches!(mode, DENORM_PRESERVE | DENORM_FLUSH_TO_ZERO))
        {
            return;
        }
        let wanted =
            Vec::from_iter(self.float_modes().filter(|&[_, mode, width]| match (mode, width) {
                (ROUNDING_MODE_RTE, 32) => device.are_kept_in_f32,
                (ROUNDING_MODE_RTE, 64) => device.are_kept_in_f64,
                _ => false,
            }));
        for &[entry, _, width] in &wanted {
            self.add_mode(vec![EXECUTION_MODE_WITH_WIDTH, entry, DENORM_PRESERVE, width]);
        }
        if !wanted.is_empty() {
            self.0.insert(1, vec![CAPABILITY, capability_for(DENORM_PRESERVE)]);
        }
    }

    /// Only a `"fast"` kernel comes here: the runtime refuses others on such a device.
    fn give_up_exactness(&mut self, width: u32) {
        for mode in [SIGNED_ZERO_INF_NAN_PRESERVE, ROUNDING_MODE_RTE] {
            self.0.retain(|it| it[0] != EXECUTION_MODE_WITH_WIDTH || it[2..] != [mode, width]);
            if self.float_modes().all(|[_, other, _]| other != mode) {
                self.0.retain(|it| *it != [CAPABILITY, capability_for(mode)]);
            }
        }
    }

    /// Has lanes that part at a branch meet again where it ends, which subgroup operations rely on.
    fn demand_reconvergence(&mut self) {
        let Some(entry) = self.0.iter().find(|it| it[0] & 0xffff == OPCODE_ENTRY_POINT) else {
            return;
        };
        self.add_mode(vec![EXECUTION_MODE, entry[2], MAXIMALLY_RECONVERGES]);
        let name =
            RECONVERGENCE_EXTENSION.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        let first = (1 + name.len() as u32) << 16 | OPCODE_EXTENSION;
        let last_capability = self.0.iter().rposition(|it| it[0] == CAPABILITY).unwrap_or(0);
        self.0.insert(last_capability + 1, [first].into_iter().chain(name).collect());
    }

    /// Takes out the last `count` decorations `NoContraction`. MoltenVK makes a call of each such operation.
    fn allow_fusing(&mut self, count: usize) {
        let is_one = |it: &Vec<u32>| matches!(it[..], [DECORATE, _, NO_CONTRACTION]);
        let (kept, mut seen) =
            (self.0.iter().filter(|it| is_one(it)).count().saturating_sub(count), 0);
        self.0.retain(|it| {
            seen += usize::from(is_one(it));
            !is_one(it) || seen <= kept
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENTRY: [u32; 4] = [4 << 16 | OPCODE_ENTRY_POINT, 5, 9, 0];

    fn mode(mode: u32, width: u32) -> [u32; 4] {
        [EXECUTION_MODE_WITH_WIDTH, 9, mode, width]
    }

    fn changed(parts: &[&[u32]], change: impl FnOnce(&mut Instructions)) -> Vec<u32> {
        let mut module = Instructions::of(&[&[7; HEADER_WORDS], &parts.concat()[..]].concat());
        change(&mut module);
        module.0[1..].concat()
    }

    #[test]
    fn subnormals_are_asked_for_in_each_width_that_the_device_keeps() {
        let modes = [mode(ROUNDING_MODE_RTE, 32), mode(ROUNDING_MODE_RTE, 64)].concat();
        let requested = |modes: &[u32], are_kept_in_f64| {
            let device = Subnormals { are_kept_in_f32: false, are_kept_in_f64 };
            changed(&[&ENTRY, modes], |it| it.keep_subnormals(device))
        };
        let expected =
            [&[CAPABILITY, 4464][..], &ENTRY, &mode(DENORM_PRESERVE, 64), &modes].concat();
        assert_eq!(requested(&modes, true), expected);
        assert_eq!(requested(&modes, false), [&ENTRY, &modes[..]].concat());
        let flushing = [&modes[..], &mode(DENORM_FLUSH_TO_ZERO, 64)].concat();
        assert_eq!(requested(&flushing, true), [&ENTRY, &flushing[..]].concat());
    }

    #[test]
    fn a_capability_goes_with_the_last_mode_that_needs_it() {
        let (capability, wide) = ([CAPABILITY, 4467], mode(ROUNDING_MODE_RTE, 64));
        let module: [&[u32]; _] = [&capability, &ENTRY, &mode(ROUNDING_MODE_RTE, 32), &wide];
        assert_eq!(
            changed(&module, |it| it.give_up_exactness(32)),
            [&capability[..], &ENTRY, &wide].concat()
        );
        assert_eq!(
            changed(&module, |it| [32, 64].into_iter().for_each(|bits| it.give_up_exactness(bits))),
            ENTRY
        );
    }

    #[test]
    fn only_the_last_operations_may_be_fused() {
        let [a, b, other] =
            [[DECORATE, 1, NO_CONTRACTION], [DECORATE, 2, NO_CONTRACTION], [DECORATE, 3, 19]];
        assert_eq!(changed(&[&a, &b, &other], |it| it.allow_fusing(1)), [a, other].concat());
    }
}
