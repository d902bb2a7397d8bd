//! Records what a device crate's modules were built from, for the host crate's `build.rs` to check.

#[expect(dead_code, reason = "only the host crate runs the check")]
#[path = "build_script.rs"]
mod build_script;

use super::HostCrate;
use crate::{files::Files, front_end::Rlib, workspace::Workspace};
use anyhow::{Context, Result};
use cargo_metadata::camino::Utf8PathBuf;
use std::{collections::BTreeSet, fs, path::PathBuf, time::SystemTime};

/// The name and contents of a list of the crate's `modules`. A driver may crash on a damaged one.
pub fn checksums(name: &str, modules: &Files) -> (String, Vec<u8>) {
    let lines = modules.iter().map(|(file, contents)| {
        format!("{} modules/{file}\n", build_script::fingerprint(contents))
    });
    (format!("{name}.checksums"), String::from_iter(lines).into())
}

/// The files that the host crate's modules were built from.
pub fn recorded(host: &HostCrate) -> Vec<PathBuf> {
    let lists = host.directory.owned().into_iter().filter(|it| it.ends_with(".sources"));
    let text =
        String::from_iter(lists.flat_map(|it| fs::read_to_string(host.directory.path.join(it))));
    let files =
        text.lines().filter_map(|line| Some(host.directory.path.join(line.split_once(' ')?.1)));
    files.flat_map(dunce::canonicalize).collect()
}

/// The name and contents of the list of sources. `started` is when cargo began to read the sources.
pub fn list(
    workspace: &Workspace,
    own: &Rlib,
    all: &[Rlib],
    started: SystemTime,
) -> Result<(String, Vec<u8>)> {
    // Cargo's summary names every file of every path package that the crate depends on.
    let summary = own.path.with_extension("d");
    let summary = fs::read_to_string(&summary)
        .with_context(|| format!("cannot read `{summary}`"))?
        .replace("\\ ", "\0");
    let names = summary.trim_end().split_once(": ").map_or("", |(_, names)| names).split(' ');
    let paths = names.map(|name| workspace.root.join(name.replace('\0', " ")));
    let entries = paths
        .filter(|path| !path.starts_with(&workspace.build_directory))
        .flat_map(walkdir::WalkDir::new)
        .flatten();
    let files = entries
        .filter_map(|entry| Utf8PathBuf::try_from(entry.into_path()).ok())
        .filter(|path| path.is_file());
    let mut files: BTreeSet<_> = files.collect();

    let (mut lines, lock) =
        (BTreeSet::new(), workspace.host.relative(&workspace.root.join("Cargo.lock")));
    for Rlib { artifact, .. } in all {
        match artifact.package_id.repr.strip_prefix("registry+").and_then(|id| id.rsplit_once('#'))
        {
            Some((_, package)) => lines.insert((lock.clone(), package.to_owned())),
            None => {
                files.contains(&artifact.target.src_path)
                    && files.insert(artifact.manifest_path.clone())
            }
        };
    }
    for file in files {
        let (contents, modified) = (fs::read(&file)?, fs::metadata(&file)?.modified()?);
        // rustc may have read it before the edit, so no contents can be said to match.
        let was_edited = (started..SystemTime::now()).contains(&modified);
        let fingerprint =
            if was_edited { "edited".into() } else { build_script::fingerprint(&contents) };
        lines.insert((workspace.host.relative(&file), fingerprint));
    }
    let text: String =
        lines.into_iter().map(|(file, expected)| format!("{expected} {file}\n")).collect();
    Ok((format!("modules/{}.sources", own.artifact.target.name), text.into()))
}
