//! Chooses the module for a launch.

use super::Abilities;
use crate::Result;
use crate::engine::{GRANULE, Input, Kernel, Shape};
use dcompute_manifest::{Module, guard};
use rustc_hash::FxHashMap;
use std::mem::discriminant;

/// Each guard's last verdict and the numbers that it was reached for, since most launches repeat those.
#[derive(Default)]
pub struct Verdicts(FxHashMap<Key, Verdict>);

/// A kernel's identity, and the index of one of its modules.
pub type Key = ((usize, usize), usize);

struct Verdict {
    numbers: Vec<(guard::Input, Option<u64>)>,
    /// Present if the guard admits the launch.
    reciprocals: Option<Vec<guard::Reciprocal>>,
}

impl Verdicts {
    /// For the launch that a specialised module has just been chosen for.
    pub fn reciprocals(&self, key: Key) -> &[guard::Reciprocal] {
        self.0[&key].reciprocals.as_ref().expect("its guard has admitted the launch")
    }

    fn holds(
        &mut self,
        key: Key,
        guard: &guard::Guard,
        launch: impl Fn(guard::Input) -> Option<u64>,
    ) -> bool {
        if let Some(last) = self
            .0
            .get(&key)
            .filter(|last| last.numbers.iter().all(|&(it, number)| launch(it) == number))
        {
            return last.reciprocals.is_some();
        }
        let numbers = guard.inputs().map(|it| (it, launch(it))).collect();
        let verdict = Verdict { numbers, reciprocals: guard.admit(&launch) };
        self.0.entry(key).insert_entry(verdict).get().reciprocals.is_some()
    }
}

/// The index of the newest module that the device runs: the specialised one, if its guard holds.
pub fn module(
    kernel: &Kernel,
    device: &str,
    Abilities { target, lacks, .. }: &Abilities,
    shape: Shape,
    inputs: &[Input],
    verdicts: &mut Verdicts,
) -> Result<usize> {
    let modules = kernel.description.modules.iter().enumerate();
    let fits = |(_, module): &(usize, &Module)| {
        discriminant(&module.target) == discriminant(target)
            && module.target <= *target
            && module.guard.is_none()
    };
    let Some((index, general)) =
        modules.clone().filter(fits).max_by_key(|(_, module)| module.target)
    else {
        return Err(kernel.refusal(format!(
            "it has no module that {device} runs; build for the target `{target}` or an older version of it"
        )));
    };
    let unmet_need =
        |module: &Module| module.needs.iter().copied().find(|need| lacks.contains(need));
    if let Some(need) = unmet_need(general) {
        return Err(kernel.refusal(format!("it needs {need}, which {device} lacks")));
    }
    let serves = |&(index, module): &(usize, &Module)| {
        module.target == general.target
            && unmet_need(module).is_none()
            && module.guard.as_ref().is_some_and(|guard| {
                verdicts.holds((kernel.identity, index), guard, |it| number(it, shape, inputs))
            })
    };
    Ok(modules.clone().find(serves).map_or(index, |(specialized, _)| specialized))
}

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
            let bytes = bytes.get(offset..)?.get(..size)?.iter().rev();
            bytes.fold(0, |high, &byte| {
                high << 8 | u64::from(dcompute::__private::freeze_byte(byte))
            })
        }
        guard::Input::Extent(axis) => *shape.extent.get(axis)? as u64,
        guard::Input::Blocks(axis) => (*shape.blocks().get(axis)?).into(),
        guard::Input::BlockSize(axis) => (*shape.block.get(axis)?).into(),
    })
}
