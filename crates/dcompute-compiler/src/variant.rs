//! Which modules a kernel gets for the targets that the user has asked for.

use crate::error::{Error, Result};
use crate::intrinsic::Tiles;
use crate::ir::{Context, Module};
use crate::{Kernel, Signature};
use dcompute_abi::{record::FloatMode, tiles::Format};
use dcompute_manifest::target::Target;
use std::fmt;

pub(crate) const HOPPER: Target = Target::Nvptx { capability: 90, is_specific: true };

/// One general module of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variant {
    /// The target that the user has asked for.
    pub asked: Target,
    /// The module's own: that one, or a later one that has tensor cores.
    pub target: Target,
    /// Whether it needs Vulkan's cooperative matrices.
    pub uses_matrices: bool,
}

impl From<Target> for Variant {
    fn from(target: Target) -> Self {
        Self { asked: target, target, uses_matrices: false }
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            self.target,
            if self.uses_matrices { ", with cooperative matrices" } else { "" }
        )
    }
}

impl Variant {
    /// Each of `targets`, followed by the faster variants that `kernel` gets for it.
    pub fn all(kernel: &Kernel, targets: &[Target]) -> Result<Vec<Self>> {
        let context = Context::create();
        Ok(Self::of_module(
            &Module::parse(&context, &kernel.bitcode).map_err(Error::Input)?,
            &kernel.signature,
            targets,
        ))
    }

    /// A kernel that multiplies tiles gets modules for all matrix hardware, unless its target is a specific choice:
    /// for `sm_80` it gets that alone.
    pub(crate) fn of_module(
        module: &Module,
        signature: &Signature,
        targets: &[Target],
    ) -> Vec<Self> {
        let formats = Vec::from_iter(
            module.calls_to(Tiles::Product).into_iter().map(crate::passes::tiles::format),
        );
        let has = |wanted: &[Format]| formats.iter().any(|format| wanted.contains(format));
        let (has_halves, has_bytes) = (has(&[Format::F16, Format::Bf16]), has(&[Format::I8]));
        let has_tf32 = has(&[Format::F32]) && signature.float == FloatMode::Fast;
        let suits_wgmma = crate::passes::tiles::suits_wgmma(module);
        let mut variants = Vec::<Self>::new();
        for &asked in targets {
            let (own, is_default) = (Self::from(asked), asked == Target::DEFAULTS[0]);
            let later = [
                (is_default && (has_halves || has_bytes || has_tf32), Target::sm(80)),
                ((is_default || asked == Target::sm(90)) && suits_wgmma, HOPPER),
            ];
            let later =
                later.into_iter().filter(|(gains, target)| *gains && !targets.contains(target));
            let later = Vec::from_iter(
                later.filter(|(_, target)| variants.iter().all(|known| known.target != *target)),
            );
            variants.push(own);
            variants.extend(later.into_iter().map(|(_, target)| Self { target, ..own }));
            if matches!(asked, Target::Vulkan { .. }) && (has_halves || has_bytes) {
                variants.push(Self { uses_matrices: true, ..own });
            }
        }
        variants
    }
}
