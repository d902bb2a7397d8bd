//! Makes builds take turns.
//!
//! A lock is on a file that is open for writing, as NFS and Windows lock neither folders nor, for
//! one holder alone, files that are only read.

use crate::shell::Shell;
use anyhow::{Context, Result};
use std::fs::{self, File, TryLockError};
use std::path::Path;

/// Waits until no other process holds the file at `path`, which is made if need be, and holds it
/// until the result is dropped. `what` completes "waiting for another build".
pub fn exclusive(path: &Path, what: &str, shell: Shell) -> Result<File> {
    let folder = path.parent().unwrap_or(path);
    let open = |()| File::options().read(true).write(true).create(true).truncate(false).open(path);
    let file = fs::create_dir_all(folder).and_then(open);
    let file = file.with_context(|| format!("cannot write to `{}`", folder.display()))?;
    if must_wait(file.try_lock(), what, shell) {
        file.lock()?;
    }
    Ok(file)
}

/// Waits until no other process holds `file` exclusively, and keeps that so until it is closed.
pub fn shared(file: &File, what: &str, shell: Shell) -> Result<()> {
    if must_wait(file.try_lock_shared(), what, shell) {
        file.lock_shared()?;
    }
    Ok(())
}

/// On a file system with no locks at all, a build goes ahead, as cargo's does.
fn must_wait(attempt: Result<(), TryLockError>, what: &str, shell: Shell) -> bool {
    let is_held = matches!(attempt, Err(TryLockError::WouldBlock));
    if is_held {
        shell.status("Blocking", format_args!("waiting for another build {what}"));
    }
    is_held
}
