//! Builds `core`, `compiler_builtins` and `alloc` as bitcode, once per toolchain and user.
//!
//! rustc is called directly, which needs no network. `alloc` is there so that crates which mention it
//! compile; a kernel that really allocates is refused later, with its chain of calls.

use super::{RUSTC_FLAGS, TRIPLE, WITHOUT_MIR_PASSES, rust_src::RustSrc, wrapper::UNSTABLE_FLAGS};
use crate::rustc::{Rustc, USE_ANOTHER};
use crate::shell::{Shell, capture};
use crate::{cache::digest, lock};
use anyhow::{Context, Result, anyhow};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Each crate's name, and the flags that only it takes. [`RustSrc::crates`] has the same order.
const CRATES: [(&str, &[&str]); 3] = [
    ("core", &RUSTC_FLAGS),
    // Optimised at once: it has no barriers, and its dead code refers to `core`, which it must not.
    (
        "compiler_builtins",
        &[
            "-Copt-level=3",
            "-Ccodegen-units=1",
            "-Csymbol-mangling-version=v0",
            // Its build script would set these.
            "--cfg=intrinsics_enabled",
            "--cfg=optimizations_enabled",
        ],
    ),
    ("alloc", &RUSTC_FLAGS),
];

const COMMON_FLAGS: [&str; 5] = [
    "--crate-type=rlib",
    "--cap-lints=allow",
    "--remap-path-scope=macro",
    "-Zforce-unstable-if-unmarked",
    WITHOUT_MIR_PASSES,
];

/// Lists the libraries' lengths. It is written last, so a damaged or unfinished sysroot is built again.
const LENGTHS_FILE: &str = "lengths";
/// The version of the folder's layout.
const FORMAT: u32 = 3;
const FOLDER_PREFIX: &str = "sysroot-";

fn libraries(sysroot: &Path) -> PathBuf {
    sysroot.join("lib/rustlib").join(TRIPLE).join("lib")
}

pub fn library(sysroot: &Path, name: &str) -> PathBuf {
    libraries(sysroot).join(format!("lib{name}.rlib"))
}

/// Arguments that have the effect of `--sysroot`.
pub fn as_externs(sysroot: &Path) -> impl Iterator<Item = String> {
    let externs = CRATES.map(|(name, ..)| {
        format!("--extern=noprelude,nounused:{name}={}", library(sysroot, name).display())
    });
    let search = format!("-Ldependency={}", libraries(sysroot).display());
    ["-Zunstable-options".into(), search].into_iter().chain(externs)
}

fn lengths(sysroot: &Path) -> String {
    let length = |name| library(sysroot, name).metadata().map_or(0, |file| file.len());
    CRATES.map(|(name, ..)| format!("{name} {}\n", length(name))).concat()
}

/// The folder that holds all sysroots.
pub fn cache() -> Result<PathBuf> {
    Ok(dirs::cache_dir().context("there is no cache folder\nhelp: set HOME")?.join("dcompute"))
}

fn lock(shell: Shell) -> Result<File> {
    lock::exclusive(&cache()?.join("sysroots.lock"), "of `core` for devices", shell)
}

/// The sysroots of every toolchain, and a lock that keeps new ones from being built.
pub fn all(shell: Shell) -> Result<(File, Vec<PathBuf>)> {
    let (lock, entries) = (lock(shell)?, cache()?.read_dir()?.flatten());
    let ours = entries.filter(|it| it.file_name().to_string_lossy().starts_with(FOLDER_PREFIX));
    Ok((lock, ours.map(|entry| entry.path()).collect()))
}

/// Where the sysroot for `rustc` is, or will be.
pub fn folder(rustc: &Rustc) -> Result<PathBuf> {
    // Cargo never sees the wrapper's flags, but builds again when this path changes.
    let key = digest((FORMAT, &rustc.description, CRATES, COMMON_FLAGS, UNSTABLE_FLAGS));
    Ok(cache()?.join(format!("{FOLDER_PREFIX}{key}")))
}

/// Builds the sysroot for `rustc`, unless it is there and whole.
pub fn ensure(rustc: &Rustc, is_offline: bool, shell: Shell) -> Result<()> {
    let sysroot = folder(rustc)?;
    let is_whole =
        || fs::read_to_string(sysroot.join(LENGTHS_FILE)).is_ok_and(|it| it == lengths(&sysroot));
    if is_whole() {
        return Ok(());
    }
    let sources = RustSrc::find_or_add(rustc, is_offline, shell)?;
    let _lock = lock(shell)?;
    if is_whole() {
        return Ok(());
    }

    let unwritable = || format!("cannot write to `{}`", sysroot.display());
    if sysroot.exists() {
        fs::remove_dir_all(&sysroot).with_context(unwritable)?;
    }
    fs::create_dir_all(libraries(&sysroot)).with_context(unwritable)?;
    compile(rustc, &sources, &sysroot, shell)
        .map_err(|error| anyhow!("{error:#}\n{USE_ANOTHER}"))?;
    fs::write(sysroot.join(LENGTHS_FILE), lengths(&sysroot)).with_context(unwritable)
}

fn compile(rustc: &Rustc, sources: &RustSrc, sysroot: &Path, shell: Shell) -> Result<()> {
    let home = rustc.home()?;
    for ((name, flags), source) in CRATES.into_iter().zip(sources.crates()?) {
        shell.status("Compiling", format_args!("{name} for devices (once per toolchain)"));
        let mut command = Command::new(&rustc.path);
        // rustc hashes its working directory, and crates that were built with a deleted sysroot must fit its
        // replacement. rustup would choose a toolchain by that directory too.
        command.current_dir(sysroot).env("RUSTUP_TOOLCHAIN", &home);
        command.env("RUSTC_BOOTSTRAP", "1").args(COMMON_FLAGS).args(flags);
        command.args(["--crate-name", name, "--target", TRIPLE, "--edition", &source.edition]);
        command.args(source.features.iter().map(|feature| format!("--cfg=feature={feature:?}")));
        command.arg(format!("--remap-path-prefix={}=", sources.root.display()));
        command.arg("--sysroot").arg(sysroot).arg("--out-dir").arg(libraries(sysroot));
        capture(command.arg(source.root_file)).with_context(|| {
            format!("rustc {} cannot compile `{name}` for devices", rustc.version)
        })?;
    }
    Ok(())
}
