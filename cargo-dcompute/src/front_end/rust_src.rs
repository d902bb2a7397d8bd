//! The `rust-src` component, which holds the source of `core`.

use crate::rustc::Rustc;
use crate::shell::Shell;
use anyhow::{Context, Result, bail, ensure};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, process::Command};
use toml_edit::{DocumentMut, Item};

pub struct RustSrc {
    /// The folder that holds `library`.
    pub root: PathBuf,
}

/// A crate of the standard library.
pub struct Crate {
    pub root_file: PathBuf,
    pub edition: String,
    pub features: BTreeSet<String>,
}

impl RustSrc {
    pub fn find(rustc: &Rustc) -> Result<Self> {
        let root = rustc.home()?.join("lib/rustlib/src/rust");
        ensure!(
            root.join("library/core/src/lib.rs").is_file(),
            "the source of Rust's `core` library is not in `{}`\n\
             help: run `rustup component add rust-src{}`; without rustup, install your system's `rust-src` package",
            root.display(),
            rustc.toolchain.as_ref().map_or(String::new(), |name| format!(" --toolchain {name}"))
        );
        Ok(Self { root })
    }

    /// Where rustup manages the toolchain and the component is missing, offers to add it.
    pub fn find_or_add(rustc: &Rustc, is_offline: bool, shell: Shell) -> Result<Self> {
        let missing = match Self::find(rustc) {
            Ok(found) => return Ok(found),
            Err(error) => error,
        };
        let home = rustc.home()?;
        let is_from_rustup = home.join("lib/rustlib/multirust-channel-manifest.toml").is_file();
        let toolchain = home.file_name().unwrap_or_default().to_string_lossy();
        let command = format!("rustup component add rust-src --toolchain {toolchain}");
        let question = format!("Kernels are built from the source of `core`. Run `{command}`?");
        if !is_from_rustup || is_offline || !shell.confirm(&question)? {
            return Err(missing);
        }
        shell.status("Running", format_args!("`{command}`"));
        let mut rustup = Command::new("rustup");
        rustup.args(["component", "add", "rust-src"]).arg(format!("--toolchain={toolchain}"));
        if !rustup.stdout(std::io::stderr()).status().context("cannot run rustup")?.success() {
            bail!("`{command}` failed, and so {missing}");
        }
        Self::find(rustc)
    }

    /// `core`, `compiler_builtins` and `alloc`, as their manifests describe them.
    ///
    /// `compiler_builtins` renames its features from time to time. It gets those that `alloc` asks
    /// for, and `mem`, without which it leaves `memcmp` and the like to a C library.
    pub fn crates(&self) -> Result<[Crate; 3]> {
        let [core, alloc] = ["core", "alloc"].map(|name| self.root.join("library").join(name));
        let manifest = read_manifest(&alloc)?;
        let dependency = manifest.get("dependencies").and_then(|it| it.get("compiler_builtins"));
        let path = dependency.and_then(|it| it.get("path")?.as_str());
        let path = path.context("`alloc` does not say where `compiler_builtins` is")?;
        let mut features = strings(dependency.and_then(|it| it.get("features")));
        features.push("mem".into());
        let builtins = self.root.join("library").join(path.trim_start_matches("../"));
        Ok([describe(&core, vec![])?, describe(&builtins, features)?, describe(&alloc, vec![])?])
    }
}

fn read_manifest(folder: &Path) -> Result<DocumentMut> {
    let file = folder.join("Cargo.toml");
    let read = || anyhow::Ok(fs::read_to_string(&file)?.parse()?);
    read().with_context(|| format!("cannot read `{}`", file.display()))
}

fn strings(array: Option<&Item>) -> Vec<String> {
    let values = array.and_then(Item::as_array).into_iter().flatten();
    values.filter_map(|value| Some(value.as_str()?.into())).collect()
}

/// The crate in `folder`, with the features `wanted` and all that they turn on.
fn describe(folder: &Path, mut wanted: Vec<String>) -> Result<Crate> {
    let (manifest, mut features) = (read_manifest(folder)?, BTreeSet::new());
    while let Some(feature) = wanted.pop() {
        let implied = manifest.get("features").and_then(|table| table.get(&feature));
        if implied.is_some() && features.insert(feature) {
            wanted.extend(strings(implied));
        }
    }
    let edition = manifest.get("package").and_then(|package| package.get("edition")?.as_str());
    let edition = edition.with_context(|| format!("`{}` has no edition", folder.display()))?;
    Ok(Crate { root_file: folder.join("src/lib.rs"), edition: edition.into(), features })
}
