//! Replaces the host crate's folder in one step, and never a file that we did not write.

use crate::cache::Files;
use anyhow::{Context, Result, ensure};
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use rustix::fs::{CWD, RenameFlags, renameat_with};
use std::{collections::BTreeSet, fs};

/// Lists the files that we wrote, after a line that gives the version of the crate's layout.
const LIST: &str = ".dcompute-files";
const LIST_HEADER: &str = "# cargo-dcompute host crate, format 1";

pub fn owned(directory: &Utf8Path) -> BTreeSet<String> {
    let list = fs::read_to_string(directory.join(LIST)).unwrap_or_default();
    list.lines().skip(1).chain([LIST]).map(String::from).collect()
}

fn present(directory: &Utf8Path) -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for entry in walkdir::WalkDir::new(directory).into_iter().filter(|_| directory.exists()) {
        let entry = entry?;
        if !entry.file_type().is_dir() {
            names.insert(entry.path().strip_prefix(directory)?.display().to_string());
        }
    }
    Ok(names)
}

fn staging(directory: &Utf8Path) -> Utf8PathBuf {
    directory
        .with_file_name(format!(".{}.dcompute-staging", directory.file_name().unwrap_or_default()))
}

/// Checks that the folder is ours to replace, and clears what a killed build has left beside it.
pub fn claim(directory: &Utf8Path) -> Result<()> {
    const ELSEWHERE: &str = "put the host crate elsewhere with `host-crate = \"...\"` under `[workspace.metadata.dcompute]`";
    ensure!(
        !directory.is_file(),
        "the host crate's path `{directory}` is a file\nhelp: move it away, or {ELSEWHERE}"
    );
    let foreign: Vec<_> =
        present(directory)?.difference(&owned(directory)).take(5).cloned().collect();
    ensure!(
        foreign.is_empty(),
        "the host crate's folder `{directory}` holds files that cargo-dcompute did not write, such as `{}`\nhelp: move them away, or {ELSEWHERE}",
        foreign.join("`, `")
    );
    if staging(directory).exists() {
        fs::remove_dir_all(staging(directory))?;
    }
    Ok(())
}

pub fn with_list(mut files: Files) -> Files {
    let list = files.keys().fold(format!("{LIST_HEADER}\n"), |list, name| list + name + "\n");
    files.insert(LIST.into(), list.into());
    files
}

/// The files that the folder lacks, has otherwise, or has beyond `files`; sorted.
pub fn differences(directory: &Utf8Path, files: &Files) -> Result<Vec<String>> {
    let mut names = present(directory)?;
    names.extend(files.keys().cloned());
    let is_current = |name: &String| {
        files
            .get(name)
            .is_some_and(|new| fs::read(directory.join(name)).is_ok_and(|old| old == *new))
    };
    Ok(names.into_iter().filter(|name| !is_current(name)).collect())
}

/// Returns the files that changed. The others keep their times.
pub fn replace(directory: &Utf8Path, files: Files) -> Result<Vec<String>> {
    claim(directory)?;
    let files = with_list(files);
    let changed = differences(directory, &files)?;
    if changed.is_empty() {
        return Ok(changed);
    }
    let staging = staging(directory);
    let swap = || -> std::io::Result<()> {
        for (name, contents) in &files {
            let path = staging.join(name);
            fs::create_dir_all(path.parent().unwrap_or(&staging))?;
            if changed.binary_search(name).is_err() {
                fs::hard_link(directory.join(name), path)?
            } else {
                fs::write(path, contents)?
            }
        }
        fs::create_dir_all(directory)?;
        Ok(renameat_with(
            CWD,
            staging.as_std_path(),
            CWD,
            directory.as_std_path(),
            RenameFlags::EXCHANGE,
        )?)
    };
    let outcome = swap().with_context(|| format!("cannot write the host crate `{directory}`"));
    // If this fails, the next build clears it.
    let _ = fs::remove_dir_all(&staging);
    outcome.map(|()| changed)
}
