//! The host crate's folder. At every moment cargo finds one whole crate in it, on any file system.
//!
//! Only a single file can be replaced in one step everywhere, so `Cargo.toml` is the switch:
//!
//! 1. The new crate is written into a staging folder inside this one.
//! 2. `Cargo.toml` is replaced by one whose targets are the staged files.
//! 3. The real files are replaced one by one, and then `Cargo.toml` by its final form.
//! 4. The staging folder is removed.
//!
//! A build that is killed before step 2 leaves the old crate, and after it the new one. The next
//! build sees from `Cargo.toml` how far it got, and finishes or clears the work.
//!
//! The same switch serves while cargo cannot load the last crate, as after a device crate was
//! renamed. `Cargo.toml` then points to a staged stub for the length of one command, and comes back
//! unless that command writes a new crate.

use crate::files::{self, Files};
use crate::{lock, shell::Shell};
use anyhow::{Context, Result, ensure};
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use toml_edit::{DocumentMut, value};

const MANIFEST: &str = "Cargo.toml";

/// Lists the files that we wrote, after a line that gives its format. It is also the file that
/// builds lock, so it is rewritten in place and never replaced.
const LIST: &str = ".dcompute-files";
const LIST_HEADER: &str = "# cargo-dcompute host crate, format 1";

const STAGING: &str = ".dcompute-staging";
/// The crate that is being installed. `build_script.rs` knows this name too.
const NEXT: &str = ".dcompute-staging/next";
const STUB: &str = ".dcompute-staging/stub";
/// The manifest that a stub's has displaced.
const LAST_MANIFEST: &str = ".dcompute-staging/last-manifest";
const INCOMING: &str = ".dcompute-staging/incoming";

const WAITING_FOR: &str = "of this workspace";
const ELSEWHERE: &str = "put the host crate elsewhere with `host-crate = \"...\"` under `[workspace.metadata.dcompute]`";

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

/// It keeps other builds of the workspace waiting.
pub struct Directory {
    pub path: Utf8PathBuf,
    /// Locked. A reader of a crate that does not exist has none.
    list: Option<File>,
    access: Access,
}

impl Directory {
    /// Refuses a folder that holds files of the user's.
    pub fn open(path: Utf8PathBuf, access: Access, shell: Shell) -> Result<Self> {
        ensure!(
            !path.is_file(),
            "the host crate's path `{path}` is a file\nhelp: move it away, or {ELSEWHERE}"
        );
        let mut directory = Self { path, list: None, access: Access::Read };
        // The list is the first file that a build writes, so a folder without it is not ours.
        let (found, list) = (present(&directory.path), directory.path.join(LIST));
        if !list.exists() {
            directory.ensure_ours(found?)?;
        }
        directory.list = match access {
            Access::Write => Some(lock::exclusive(list.as_ref(), WAITING_FOR, shell)?),
            Access::Read => File::open(list).ok(),
        };
        directory.access = access;
        match (&directory.list, access) {
            (Some(list), Access::Read) => lock::shared(list, WAITING_FOR, shell)?,
            _ => directory.settle().with_context(|| directory.unwritable())?,
        }
        directory.ensure_ours(present(&directory.path)?)?;
        Ok(directory)
    }

    /// The files that we wrote, but for the list itself.
    pub fn owned(&self) -> BTreeSet<String> {
        let list = self.read(LIST).unwrap_or_default();
        let names = String::from_utf8_lossy(&list);
        names.lines().skip(1).filter(|name| files::is_inside(name)).map(String::from).collect()
    }

    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        if name != LIST {
            return fs::read(self.path.join(name)).ok();
        }
        // On Windows, only the handle that holds a lock can read the file.
        let (mut list, mut contents) = (self.list.as_ref()?, Vec::new());
        list.rewind().and_then(|()| list.read_to_end(&mut contents)).ok().map(|_| contents)
    }

    pub fn manifest(&self) -> Option<DocumentMut> {
        String::from_utf8(self.read(MANIFEST)?).ok()?.parse().ok()
    }

    /// Whether a stub stands in for the last crate.
    pub fn is_suspended(&self) -> bool {
        self.points_to(STUB)
    }

    /// The files that the folder lacks, has otherwise, or has beyond `files`; sorted.
    pub fn differences(&self, files: &Files) -> Result<Vec<String>> {
        let list = list_of(files);
        let mut names = present(&self.path)?;
        names.extend(files.keys().cloned().chain([LIST.into()]));
        let is_current = |name: &String| {
            let wanted = if name == LIST { Some(&list) } else { files.get(name) };
            wanted.is_some() && self.read(name).as_ref() == wanted
        };
        Ok(names.into_iter().filter(|name| !is_current(name)).collect())
    }

    /// Returns the files that changed. The others keep their times.
    pub fn replace(&self, files: &Files) -> Result<Vec<String>> {
        self.ensure_ours(present(&self.path)?)?;
        let changed = self.differences(files)?;
        if !changed.is_empty() {
            let replaced = self.switch_to(NEXT, files).and_then(|()| self.install(files));
            replaced.with_context(|| self.unwritable())?;
        }
        Ok(changed)
    }

    /// Makes cargo see the crate `stub` until this value is dropped, or the crate is replaced.
    pub fn suspend(&self, stub: &Files) -> Result<()> {
        let suspend = || {
            if !self.is_suspended() {
                self.put(LAST_MANIFEST, &self.read(MANIFEST).unwrap_or_default())?;
            }
            self.switch_to(STUB, stub)
        };
        suspend().with_context(|| self.unwritable())
    }

    /// Removes a crate that holds nothing but a stub, with its folder.
    pub fn remove(&self) -> Result<()> {
        fs::remove_dir_all(&self.path).with_context(|| self.unwritable())
    }

    fn unwritable(&self) -> String {
        format!("cannot write the host crate `{}`", self.path)
    }

    fn ensure_ours(&self, present: BTreeSet<String>) -> Result<()> {
        let owned = self.owned();
        let is_foreign = |name: &String| name != LIST && !owned.contains(name);
        let foreign = Vec::from_iter(present.into_iter().filter(is_foreign).take(5));
        // While a crate is being installed, the list is behind; only a reader can see that state.
        ensure!(
            foreign.is_empty() || self.points_to(NEXT),
            "the host crate's folder `{}` holds files that cargo-dcompute did not write, such as `{}`\n\
             help: move them away, or {ELSEWHERE}",
            self.path,
            foreign.join("`, `")
        );
        Ok(())
    }

    fn put(&self, name: &str, contents: &[u8]) -> Result<()> {
        let [path, scratch] = [name, INCOMING].map(|name| self.path.join(name));
        Ok(files::replace(path.as_ref(), contents, scratch.as_ref())?)
    }

    fn points_to(&self, staged: &str) -> bool {
        let root =
            |manifest: DocumentMut| Some(manifest.get("lib")?.get("path")?.as_str()?.to_owned());
        self.manifest().and_then(root).is_some_and(|root| root.starts_with(staged))
    }

    /// Steps 1 and 2.
    fn switch_to(&self, staged: &str, files: &Files) -> Result<()> {
        for (name, contents) in files {
            files::write(self.path.join(staged).join(name).as_ref(), contents)?;
        }
        let mut manifest: DocumentMut = str::from_utf8(&files[MANIFEST])?.parse()?;
        manifest["lib"]["path"] = value(format!("{staged}/src/lib.rs"));
        manifest["package"]["build"] = match files.contains_key("build.rs") {
            true => value(format!("{staged}/build.rs")),
            false => value(false),
        };
        manifest.remove("test");
        self.put(MANIFEST, manifest.to_string().as_bytes())
    }

    /// Steps 3 and 4. Doing them twice does no harm.
    fn install(&self, files: &Files) -> Result<()> {
        for name in self.owned().into_iter().filter(|name| !files.contains_key(name)) {
            files::remove(self.path.as_ref(), &name)?;
        }
        let (mut list, text) = (self.list.as_ref().context("it is not locked")?, list_of(files));
        if self.read(LIST).as_ref() != Some(&text) {
            list.set_len(0).and_then(|()| list.rewind()).and_then(|()| list.write_all(&text))?;
        }
        let others = files.keys().map(String::as_str).filter(|name| *name != MANIFEST);
        for name in others.chain([MANIFEST]) {
            if self.read(name).as_ref() != Some(&files[name]) {
                self.put(name, &files[name])?;
            }
        }
        Ok(fs::remove_dir_all(self.path.join(STAGING))?)
    }

    /// Ends what a failed or killed command has left under way.
    fn settle(&self) -> Result<()> {
        if self.access == Access::Read || !self.path.join(STAGING).exists() {
            return Ok(());
        }
        if self.points_to(NEXT) && self.path.join(NEXT).join(MANIFEST).exists() {
            let next = self.path.join(NEXT);
            let read = |name: String| Ok((name.clone(), fs::read(next.join(name))?));
            return self.install(&present(&next)?.into_iter().map(read).collect::<Result<_>>()?);
        }
        if let Some(last) = self.read(LAST_MANIFEST).filter(|_| self.is_suspended()) {
            self.put(MANIFEST, &last)?;
        }
        Ok(fs::remove_dir_all(self.path.join(STAGING))?)
    }
}

impl Drop for Directory {
    fn drop(&mut self) {
        // If this fails, the next command tries again.
        let _ = self.settle();
    }
}

fn list_of(files: &Files) -> Vec<u8> {
    files.keys().fold(format!("{LIST_HEADER}\n"), |list, name| list + name + "\n").into()
}

/// The files under `folder`, but for staged ones and those that a desktop leaves in every folder.
fn present(folder: &Utf8Path) -> Result<BTreeSet<String>> {
    const PASSED_OVER: [&str; 4] = [STAGING, ".DS_Store", "Thumbs.db", "desktop.ini"];
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        // NFS renames a file that is removed while it is open.
        !PASSED_OVER.contains(&&*name) && !name.starts_with(".nfs")
    };
    let mut names = BTreeSet::new();
    for entry in walkdir::WalkDir::new(folder)
        .into_iter()
        .filter_entry(is_wanted)
        .filter(|_| folder.exists())
    {
        let entry = entry?;
        if !entry.file_type().is_dir() {
            let name = entry.path().strip_prefix(folder)?.to_string_lossy();
            names.insert(files::portable(Utf8Path::new(&name)));
        }
    }
    Ok(names)
}
