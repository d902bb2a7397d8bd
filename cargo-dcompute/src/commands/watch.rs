//! `--watch`.
//!
//! It follows the Rust files and manifests of the workspace and its path dependencies, all that lies
//! in their `src` folders, and any other file that a device crate was last built from.

use crate::shell::{Shell, capture};
use crate::workspace::{self, cargo};
use crate::{cli::Options, host_crate::sources};
use crate::{project::Project, rustc::TRIPLE};
use anyhow::{Context, Result};
use cargo_metadata::MetadataCommand;
use notify::{RecursiveMode, Watcher};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{collections::BTreeSet, sync::mpsc};

/// An editor saves a file in several steps, and git changes many files.
const SETTLING_TIME: Duration = Duration::from_millis(100);

#[derive(Default)]
struct Inputs {
    packages: BTreeSet<PathBuf>,
    files: BTreeSet<PathBuf>,
    /// The folders that builds write to.
    outputs: BTreeSet<PathBuf>,
}

/// Calls `build` now, and after each change, until the process is ended.
pub fn run(options: &Options, shell: Shell, build: impl Fn()) -> Result<()> {
    let manifest = workspace::locate(options, shell)?;
    let mut inputs = Inputs::default();
    inputs.packages.extend(manifest.parent().map(Into::into));
    loop {
        let started = SystemTime::now();
        build();
        // While a manifest is broken, which the build has said, what is known has to serve.
        let _ = inputs.update(options, shell);
        inputs.wait(started, shell).context("cannot watch the sources")?;
    }
}

impl Inputs {
    fn update(&mut self, options: &Options, shell: Shell) -> Result<()> {
        let Project { workspace, host } = Project::open_unchanged(options, shell)?;
        let targets = workspace.build_directory.parent().unwrap_or(&workspace.build_directory);
        self.outputs.extend([targets.into(), host.directory.path.clone().into()]);
        self.files.extend(sources::recorded(&host).into_keys().map(Into::into));
        let mut metadata = cargo("metadata", options, shell);
        metadata.args(["--format-version=1", "--filter-platform", TRIPLE]);
        let packages = MetadataCommand::parse(capture(&mut metadata)?)?.packages;
        let local = packages.iter().filter(|package| package.source.is_none());
        self.packages.extend(local.filter_map(|it| Some(it.manifest_path.parent()?.into())));
        Ok(())
    }

    fn is_passed_over(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_editors = name.starts_with(['.', '#']) || name.ends_with('~');
        is_editors && !self.packages.contains(path)
            || self.outputs.contains(path)
            || path.join("CACHEDIR.TAG").exists()
    }

    fn contains(&self, path: &Path) -> bool {
        let is_source = path.extension().is_some_and(|end| end == "rs" || end == "toml")
            || self.packages.iter().any(|package| path.starts_with(package.join("src")));
        self.files.contains(path) || is_source && !self.is_passed_over(path)
    }

    /// Returns once an input has changed since `started`.
    fn wait(&self, started: SystemTime, shell: Shell) -> Result<()> {
        let walks = self.packages.iter().flat_map(|package| {
            let walk = walkdir::WalkDir::new(package).follow_links(true).into_iter();
            walk.filter_entry(|entry| !self.is_passed_over(entry.path())).flatten()
        });
        let mut paths = BTreeSet::from_iter(walks.map(walkdir::DirEntry::into_path));
        paths.extend(self.files.iter().cloned());
        // Folders are watched, since editors replace a file when they save it.
        let parents = self.files.iter().filter_map(|file| file.parent());
        let folders = paths.iter().map(PathBuf::as_path).chain(parents).filter(|it| it.is_dir());
        let (sender, events) = mpsc::channel();
        let mut watcher = notify::recommended_watcher(sender)?;
        for folder in BTreeSet::from_iter(folders) {
            match watcher.watch(folder, RecursiveMode::NonRecursive) {
                Err(error) if folder.read_dir().is_ok() => return Err(error.into()),
                _ => {}
            }
        }

        let was_edited = |path: &PathBuf| {
            let modified = path.metadata().and_then(|metadata| metadata.modified());
            modified.is_ok_and(|time| (started..SystemTime::now()).contains(&time))
        };
        if !paths.iter().filter(|path| self.contains(path)).any(was_edited) {
            shell.status("Watching", "for changes; Ctrl-C ends this");
            let is_change = |event: notify::Event| {
                event.need_rescan()
                    || !event.kind.is_access() && event.paths.iter().any(|it| self.contains(it))
            };
            while !is_change(events.recv()??) {}
        }
        std::thread::sleep(SETTLING_TIME);
        Ok(())
    }
}
