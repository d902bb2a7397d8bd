//! Runs single passes on textual IR, for the file tests.

use crate::error::{Error, Result};
use crate::ir::{Context, Module};
use crate::job::{Job, Pass};
use crate::{Settings, Signature, backend, passes};
use dcompute_manifest::target::Target;

/// The shared passes, then those of each target.
pub fn passes() -> impl Iterator<Item = &'static Pass> {
    let targets = Target::DEFAULTS.into_iter().chain([Target::OpenCl { version: 21 }]);
    let shared = passes::EARLY.iter().chain([&passes::SPECIALIZE]).chain(passes::LATE);
    shared.chain(targets.flat_map(|target| backend(target).passes))
}

/// Runs the passes called `names`. Gives the IR and the panic tables, or with a `target` its module.
pub fn run(
    text: &str,
    names: &[&str],
    target: Option<Target>,
    signature: &Signature,
    settings: &Settings,
) -> Result<Vec<u8>> {
    let context = Context::create();
    let mut job = Job::new(
        Module::parse(&context, text.as_bytes()).map_err(Error::Input)?,
        signature,
        settings,
    );
    job.target = target.or(Some(Target::DEFAULTS[0]));
    for name in names {
        let pass = passes().find(|(known, _)| known == name);
        job.run(&[*pass.ok_or_else(|| Error::Input(format!("no pass is called `{name}`")))?])?;
    }
    let Some(target) = target else {
        let (text, guard) = (job.module.to_text(), &job.guard);
        return Ok(format!("{text}\n; {:?}\n; {guard:?}\n", job.panics.finish()).into());
    };
    job.run(backend(target).passes)?;
    (backend(target).emit)(&mut job, target)
}
