//! Chooses the module for a launch.

use super::Abilities;
use crate::Result;
use crate::engine::{GRANULE, number_in};
use crate::kernel::{Input, Kernel, Shape};
use dcompute_manifest::{Module, guard, target::Target};

/// The modules of one kernel that one device runs, by their indices.
pub struct Choice {
    general: usize,
    specialized: Option<usize>,
    /// The guard's last verdict, since most launches repeat the numbers that it was reached for.
    verdict: Option<Verdict>,
}

struct Verdict {
    numbers: Vec<(guard::Input, Option<u64>)>,
    /// Present if the guard admits the launch.
    reciprocals: Option<Vec<guard::Reciprocal>>,
}

impl Choice {
    /// Takes the newest modules that the device runs. They are older than `refused`, if that is given.
    pub fn new(
        kernel: &Kernel,
        device: &str,
        Abilities { target, lacks, .. }: &Abilities,
        refused: Option<Target>,
    ) -> Result<Self> {
        let mut modules = kernel.description.modules.iter().enumerate();
        let fits = |(_, module): &(usize, &Module)| {
            module.target.runs_on(*target)
                && refused.is_none_or(|refused| module.target < refused)
                && module.guard.is_none()
        };
        let unmet_need =
            |module: &Module| module.needs.iter().copied().find(|need| lacks.contains(need));
        // Of the modules for one target, the later is the faster, and needs more.
        let rank = |&(index, module): &(usize, &Module)| {
            (
                module.target,
                if unmet_need(module).is_none() { index as isize } else { -1 - index as isize },
            )
        };
        let Some((general, module)) = modules.clone().filter(fits).max_by_key(rank) else {
            return Err(kernel.refusal(format!(
                "it has no module that {device} runs; build for the target `{target}` or an older version of it"
            )));
        };
        if let Some(need) = unmet_need(module) {
            return Err(kernel.refusal(format!("it needs {need}, which {device} lacks")));
        }
        let specialized = modules.position(|(_, it)| {
            it.target == module.target && it.guard.is_some() && unmet_need(it).is_none()
        });
        Ok(Self { general, specialized, verdict: None })
    }

    /// The specialised module and the reciprocals for it if its guard holds, and else the general one.
    #[inline]
    pub fn module(
        &mut self,
        kernel: &Kernel,
        shape: Shape,
        inputs: &[Input],
    ) -> (usize, &[guard::Reciprocal]) {
        let Some(specialized) = self.specialized else { return (self.general, &[]) };
        let launch = |wanted| number(wanted, shape, inputs);
        self.verdict.take_if(|last| last.numbers.iter().any(|&(it, number)| launch(it) != number));
        let verdict = self.verdict.get_or_insert_with(|| {
            let guard =
                kernel.description.modules[specialized].guard.as_ref().expect("it is specialised");
            Verdict {
                numbers: guard.inputs().map(|it| (it, launch(it))).collect(),
                reciprocals: guard.admit(launch),
            }
        });
        verdict
            .reciprocals
            .as_ref()
            .map_or((self.general, &[]), |reciprocals| (specialized, reciprocals))
    }
}

#[inline]
fn number(wanted: guard::Input, shape: Shape, inputs: &[Input]) -> Option<u64> {
    Some(match wanted {
        guard::Input::Length(index) => match *inputs.get(index)? {
            Input::Buffer { length, .. } | Input::Shared { length, .. } => length as u64,
            Input::Value(_) | Input::Image { .. } => return None,
        },
        guard::Input::Misalignment(index) => match *inputs.get(index)? {
            Input::Buffer { address, .. } => address % GRANULE as u64,
            _ => return None,
        },
        guard::Input::Field(index, offset, size) => {
            let Input::Value(bytes) = *inputs.get(index)? else { return None };
            number_in(bytes.get(offset..)?.get(..size).filter(|field| field.len() <= 8)?)
        }
        guard::Input::Extent(axis) => *shape.extent.get(axis)? as u64,
        guard::Input::Blocks(axis) => (*shape.blocks.get(axis)?).into(),
        guard::Input::BlockSize(axis) => (*shape.block.get(axis)?).into(),
    })
}
