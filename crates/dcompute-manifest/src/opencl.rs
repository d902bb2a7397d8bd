//! The name and the arguments of an OpenCL entry point.

use crate::{Parameter, ParameterLayout};
use dcompute_abi::{launch::LaunchHeader, record::ParameterKind};
use std::mem::offset_of;

/// OpenCL guarantees 1,024 bytes of arguments, and each of ours takes eight.
pub const MAX_ARGUMENTS: usize = 128;

/// A longer parameter block lies in a buffer.
const MAX_DIRECT_BYTES: usize = 512;

/// What the manifest's `entry` is called in the module. A driver links the module with its own library,
/// and may take a kernel for the function or variable of that name.
pub fn entry_point(entry: &str) -> String {
    format!("dcompute_{entry}")
}

/// One argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    /// Bytes of the parameter block.
    Value {
        /// Where they begin.
        offset: usize,
        /// How many they are. The last argument may reach past the block's end.
        size: usize,
    },
    /// The address at this offset in the block, as a pointer, so that the driver knows what is used.
    Address(usize),
    /// A buffer that holds the whole block.
    Block,
    /// The texture or surface that is the parameter at this index.
    Image(usize),
    /// That texture's sampler.
    Sampler(usize),
    /// All the shared memory of a block.
    Shared,
}

/// The arguments of a kernel that has `parameters`.
pub fn arguments(parameters: &[Parameter]) -> Vec<Argument> {
    let layout = ParameterLayout::of(parameters);
    let mut addresses = vec![offset_of!(LaunchHeader, report), offset_of!(LaunchHeader, constants)];
    let mut images = Vec::new();
    for (index, (parameter, &offset)) in parameters.iter().zip(&layout.offsets).enumerate() {
        match parameter.kind {
            ParameterKind::Texture => {
                images.extend([Argument::Image(index), Argument::Sampler(index)])
            }
            ParameterKind::Surface => images.push(Argument::Image(index)),
            kind if kind.is_buffer() => addresses.push(offset),
            _ => {}
        }
    }
    let word = |offset| match addresses.contains(&offset) {
        true => Argument::Address(offset),
        false => Argument::Value { offset, size: 8 },
    };
    let block: Vec<_> = match layout.size {
        ..=MAX_DIRECT_BYTES => (0..layout.size).step_by(8).map(word).collect(),
        _ => addresses.iter().copied().map(Argument::Address).chain([Argument::Block]).collect(),
    };
    [block, images, vec![Argument::Shared]].concat()
}
