//! Carries the user's source lines through the passes.
//!
//! A pass that moves code between functions strips the debug information, and no pass need know of
//! this file. Each instruction's position is saved before a pass; if the pass has stripped it, the
//! module gets a new table with the innermost line of the user's own code for each instruction.

use crate::error::{Frame, Result};
use crate::{ir::Module, job::Job};
use dcompute_manifest::panic_table::Location;
use std::path::Path;

impl Frame {
    /// Whether it is a known line under `root`, and not in a copy of our library there.
    pub fn is_users(&self, root: &Path) -> bool {
        self.file.starts_with(root) && !self.function.contains("dcompute::") && self.line > 0
    }
}

/// One for each of the module's instructions.
pub fn places(module: &Module, root: &Path) -> Vec<Option<Location>> {
    let frames = module.instructions().into_iter().map(|instruction| instruction.frames());
    let place = |frames: Vec<Frame>| {
        let Frame { file, line, column, .. } = frames.into_iter().find(|it| it.is_users(root))?;
        Some(Location { file: file.display().to_string(), line, column })
    };
    frames.map(place).collect()
}

/// Runs `pass`, and keeps the lines if the settings ask for them.
pub fn keep_through(job: &mut Job, pass: fn(&mut Job) -> Result<()>) -> Result<()> {
    let Some(root) = job.settings.lines_under else { return pass(job) };
    job.module.instructions().into_iter().for_each(|each| each.save_position());
    pass(job)?;
    let is_stripped = !job.module.has_debug_info();
    job.module.instructions().into_iter().for_each(|each| each.take_saved_position(is_stripped));
    if is_stripped {
        job.module.set_lines(places(&job.module, root));
    }
    Ok(())
}

/// Puts `_` for what a file's name in PTX cannot hold: `ptxas` takes only ASCII, and reads no escapes.
pub fn simplify_names(job: &Job) {
    let Some(root) = job.settings.lines_under else { return };
    let mut places = places(&job.module, root);
    for Location { file, .. } in places.iter_mut().flatten() {
        *file = file.replace(|c| !(' '..='~').contains(&c) || c == '"' || c == '\\', "_");
    }
    job.module.set_lines(places);
}
