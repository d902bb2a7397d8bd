//! What each compilation and build script has read, and whether cargo's artifacts still fit that.
//!
//! Cargo compares times, so it misses a file that was replaced by an older one. It also takes two
//! checkouts that share a target directory for one. So a note beside each artifact of a local package
//! holds the fingerprints of the files that it was made from. An artifact that cargo calls fresh, and
//! whose note differs from the files, is removed so that cargo makes it again.

use super::graph::{self, Key};
use crate::build_script::fingerprint_of;
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{Artifact, BuildScript, Message};
use std::collections::BTreeMap;
use std::{fs, time::SystemTime};

/// No fingerprint has this form, so a file that changed while it was being read never matches.
const EDITED: &str = "edited";

/// What the compilations and the build script of one package have read.
#[derive(Default)]
pub struct Inputs {
    /// Fingerprints of files and folders. Only a local package has any.
    pub files: BTreeMap<Utf8PathBuf, String>,
    /// The environment variables that rustc read, with their values.
    pub variables: BTreeMap<String, Option<String>>,
}

pub enum Audit {
    Sound(BTreeMap<Key, Inputs>),
    /// Stale artifacts have been removed, so cargo must run again.
    Stale,
}

/// One compilation, or one run of a build script.
struct Step {
    /// A file that the step wrote, and without which cargo repeats it.
    product: Utf8PathBuf,
    is_fresh: bool,
    files: Vec<Utf8PathBuf>,
    variables: BTreeMap<String, Option<String>>,
}

/// `messages` are those of a run of cargo that began at `started`.
pub fn audit(workspace: &Workspace, messages: &[Message], started: SystemTime) -> Result<Audit> {
    let (mut folders, mut steps, mut is_stale) = (BTreeMap::new(), Vec::new(), false);
    for message in messages {
        match message {
            Message::CompilerArtifact(artifact) => {
                let folder = artifact.manifest_path.parent().context("a manifest has a folder")?;
                folders.insert(&artifact.package_id, (graph::key_of(artifact), folder));
                steps.push((&artifact.package_id, compilation(artifact, &workspace.root)?));
            }
            Message::BuildScriptExecuted(script) if script.package_id.repr.starts_with("path+") => {
                let (_, folder) = folders
                    .get(&script.package_id)
                    .context("cargo ran a script that it had not built")?;
                steps.push((&script.package_id, script_run(script, folder, started)?));
            }
            _ => {}
        }
    }
    let mut packages = BTreeMap::<_, Inputs>::new();
    for (id, mut step) in steps {
        let (key, folder) = &folders[id];
        let inputs = packages.entry(key.clone()).or_default();
        inputs.variables.append(&mut step.variables);
        if id.repr.starts_with("path+") {
            step.files.retain(|file| !file.starts_with(&workspace.build_directory));
            step.files.push(folder.join("Cargo.toml"));
            let fingerprints = BTreeMap::from_iter(
                step.files.iter().map(|it| (it.clone(), fingerprint(it, started))),
            );
            is_stale |= !step.fits(&fingerprints, &workspace.root)?;
            inputs.files.extend(fingerprints);
        }
    }
    // What a build script sets follows from the script's own inputs.
    for message in messages {
        if let Message::BuildScriptExecuted(script) = message {
            packages.values_mut().for_each(|it| {
                it.variables.retain(|name, _| script.env.iter().all(|set| set.0 != *name))
            });
        }
    }
    Ok(if is_stale { Audit::Stale } else { Audit::Sound(packages) })
}

fn fingerprint(file: &Utf8Path, started: SystemTime) -> String {
    let fingerprint = fingerprint_of(file.as_ref());
    let was_edited =
        modified(file).is_some_and(|time| (started..SystemTime::now()).contains(&time));
    if was_edited && file.is_file() { EDITED.into() } else { fingerprint }
}

fn modified(file: &Utf8Path) -> Option<SystemTime> {
    file.metadata().and_then(|metadata| metadata.modified()).ok()
}

impl Step {
    /// Writes the note of a step that has just run. Removes the product of one that no longer fits it.
    fn fits(&self, fingerprints: &BTreeMap<Utf8PathBuf, String>, root: &Utf8Path) -> Result<bool> {
        // Cargo itself notices what a manifest's change means for a step.
        let sources =
            fingerprints.iter().filter(|(file, _)| file.file_name() != Some("Cargo.toml"));
        let lines =
            sources.map(|(file, it)| format!("{it} {}\n", file.strip_prefix(root).unwrap_or(file)));
        let (note, text) = (format!("{}.dcompute", self.product), String::from_iter(lines));
        if !self.is_fresh {
            fs::write(&note, text).with_context(|| format!("cannot write `{note}`"))?;
        } else if fs::read_to_string(&note).ok().is_none_or(|old| old != text)
            && !text.contains(EDITED)
        {
            fs::remove_file(&self.product)
                .with_context(|| format!("cannot remove `{}`", self.product))?;
            return Ok(false);
        }
        Ok(true)
    }
}

fn compilation(artifact: &Artifact, root: &Utf8Path) -> Result<Step> {
    // Cargo lists a copy without the hash first, if it makes one.
    let last = artifact.filenames.last().context("cargo has made an artifact with no file")?;
    let stem = last.file_stem().unwrap_or_default();
    let product = match artifact.target.is_custom_build() {
        true => last.parent().and_then(|folder| {
            let files = folder.read_dir_utf8().ok()?.flatten().map(|entry| entry.into_path());
            files.into_iter().find(|file| file.extension() == Some("d"))
        }),
        false => [stem.strip_prefix("lib").unwrap_or(stem), stem]
            .into_iter()
            .map(|it| last.with_file_name(format!("{it}.d")))
            .find(|it| it.exists()),
    };
    let list = product.with_context(|| {
        format!("rustc's list of the sources of `{last}` is missing{}", super::DAMAGED)
    })?;
    let text = fs::read_to_string(&list).with_context(|| format!("cannot read `{list}`"))?;
    // After the rules, each source stands alone on a line, as a target with no prerequisite.
    let sources = text
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.strip_suffix(':'));
    let files = sources.map(|name| root.join(name.replace("\\ ", " "))).collect();
    let variable = |line: &str| match line.split_once('=') {
        Some((name, value)) => (name.into(), Some(unescape(value))),
        None => (line.into(), None),
    };
    let variables =
        text.lines().filter_map(|line| line.strip_prefix("# env-dep:")).map(variable).collect();
    let product = if artifact.target.is_custom_build() {
        list.with_extension(std::env::consts::EXE_EXTENSION)
    } else {
        last.clone()
    };
    Ok(Step { product, is_fresh: artifact.fresh, files, variables })
}

/// rustc escapes line ends and backslashes in a variable's value.
fn unescape(value: &str) -> String {
    let parts = value.split("\\\\").map(|part| part.replace("\\n", "\n").replace("\\r", "\r"));
    Vec::from_iter(parts).join("\\")
}

fn script_run(script: &BuildScript, package: &Utf8Path, started: SystemTime) -> Result<Step> {
    // The second is where cargo 1.100 keeps it.
    let mut places =
        ["output", "run/stdout"].into_iter().map(|it| script.out_dir.with_file_name(it));
    let missing =
        || format!("the output of the build script of `{package}` is missing{}", super::DAMAGED);
    let product = places.find(|file| file.is_file()).with_context(missing)?;
    let printed = String::from_utf8_lossy(&fs::read(&product)?).into_owned();
    let instructions = printed
        .lines()
        .filter_map(|line| Some(line.strip_prefix("cargo:")?.trim_start_matches(':')));
    let all = |key| {
        instructions.clone().filter_map(move |line| line.strip_prefix(key)).map(str::trim_end)
    };
    let variables = BTreeMap::from_iter(
        all("rerun-if-env-changed=").map(|name| (name.into(), std::env::var(name).ok())),
    );
    let mut files = Vec::from_iter(all("rerun-if-changed=").map(|name| package.join(name)));
    // A script that names none of its inputs may read any file of its package.
    if files.is_empty() && variables.is_empty() {
        files.push(package.into());
    }
    let is_fresh = modified(&product).is_some_and(|time| time < started - CLOCK_TICK);
    Ok(Step { product, is_fresh, files, variables })
}

/// A file's time comes from a coarser clock than [`SystemTime::now`].
const CLOCK_TICK: std::time::Duration = std::time::Duration::from_millis(10);
