//! `cargo dcompute clean`.

use crate::{cli::Options, front_end::sysroot, project::Project, shell::Shell};
use anyhow::{Context, Result};
use std::{fs, path::Path};

pub fn run(options: &Options, sysroots: bool, shell: Shell) -> Result<()> {
    let remove = |folder: &Path| {
        let shown = folder.display();
        fs::remove_dir_all(folder).with_context(|| format!("cannot remove `{shown}`"))?;
        shell.status("Removed", format_args!("`{shown}`"));
        Ok(())
    };
    if sysroots {
        let (_lock, all) = sysroot::all(shell)?;
        return all.iter().try_for_each(|folder| remove(folder));
    }
    let Project { workspace, host: _lock_of_project } = Project::open(options, shell)?;
    let _lock = workspace.lock_build_directory(shell)?;
    let folder = workspace.build_directory.as_std_path();
    if folder.exists() { remove(folder) } else { Ok(()) }
}
