//! Builds `core`, `compiler_builtins` and `alloc` as bitcode, once per toolchain and user.
//!
//! rustc is called directly, which needs no network. `alloc` is there so that crates which mention it
//! compile; a kernel that really allocates is refused later, with its chain of calls.

use super::{RUSTC_FLAGS, TRIPLE, WITHOUT_MIR_PASSES, wrapper::UNSTABLE_FLAGS};
use crate::cache::digest;
use crate::shell::{Shell, capture};
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Each crate's name, its root under `library/`, and the flags that only it takes.
const CRATES: [(&str, &str, &[&str]); 3] = [
    ("core", "core/src/lib.rs", &RUSTC_FLAGS),
    // Optimised at once: it has no barriers, and its dead code refers to `core`, which it must not.
    (
        "compiler_builtins",
        "compiler-builtins/compiler-builtins/src/lib.rs",
        &[
            "-Copt-level=3",
            "-Ccodegen-units=1",
            "-Csymbol-mangling-version=v0",
            "--cfg=feature=\"compiler-builtins\"",
            "--cfg=feature=\"mem\"",
            "--cfg=intrinsics_enabled",
            "--cfg=optimizations_enabled",
        ],
    ),
    ("alloc", "alloc/src/lib.rs", &RUSTC_FLAGS),
];

const COMMON_FLAGS: [&str; 6] = [
    "--edition=2024",
    "--crate-type=rlib",
    "--cap-lints=allow",
    "--remap-path-scope=macro",
    "-Zforce-unstable-if-unmarked",
    WITHOUT_MIR_PASSES,
];

/// Lists the libraries' lengths, so that a damaged sysroot is built again.
const LENGTHS_FILE: &str = "lengths";
/// The version of the folder's layout.
const FORMAT: u32 = 1;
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

fn lock(cache: &Path) -> Result<File> {
    let lock = fs::create_dir_all(cache).and_then(|()| File::open(cache));
    let lock = lock.with_context(|| format!("cannot write to `{}`", cache.display()))?;
    lock.lock()?;
    Ok(lock)
}

/// Those of every toolchain, and a lock that keeps new ones from being built.
pub fn all() -> Result<(File, Vec<PathBuf>)> {
    let cache = cache()?;
    let (lock, entries) = (lock(&cache)?, cache.read_dir()?.flatten());
    let ours = entries.filter(|it| it.file_name().to_string_lossy().starts_with(FOLDER_PREFIX));
    Ok((lock, ours.map(|entry| entry.path()).collect()))
}

/// The folder of the `rust-src` component.
pub fn sources(rustc: &Path) -> Result<PathBuf> {
    let installed = capture(Command::new(rustc).arg("--print=sysroot"))?;
    let sources = Path::new(installed.trim_end_matches('\n')).join("lib/rustlib/src/rust");
    ensure!(
        sources.join("library").join(CRATES[0].1).is_file(),
        "the source of Rust's `core` library is not in `{}`\nhelp: run `rustup component add rust-src`",
        sources.display()
    );
    Ok(sources)
}

/// `description` is what `rustc -vV` prints.
pub fn ensure(rustc: &Path, description: &str, shell: Shell) -> Result<PathBuf> {
    let cache = cache()?;
    // Cargo never sees the wrapper's flags, but builds again when this path changes.
    let key = digest((FORMAT, description, CRATES, COMMON_FLAGS, UNSTABLE_FLAGS));
    let sysroot = cache.join(format!("{FOLDER_PREFIX}{key}"));
    let is_whole =
        || fs::read_to_string(sysroot.join(LENGTHS_FILE)).is_ok_and(|it| it == lengths(&sysroot));
    if is_whole() {
        return Ok(sysroot);
    }
    let sources = sources(rustc)?;
    let unwritable = || format!("cannot write to `{}`", cache.display());
    let _lock = lock(&cache)?;
    if is_whole() {
        return Ok(sysroot);
    }

    let staging = sysroot.with_extension("partial");
    for leftover in [&staging, &sysroot].into_iter().filter(|folder| folder.exists()) {
        fs::remove_dir_all(leftover).with_context(unwritable)?;
    }
    fs::create_dir_all(libraries(&staging)).with_context(unwritable)?;
    for (name, root, flags) in CRATES {
        shell.status("Compiling", format_args!("{name} for devices (once per toolchain)"));
        let mut command = Command::new(rustc);
        command.env("RUSTC_BOOTSTRAP", "1").args(COMMON_FLAGS).args(flags);
        command
            .args(["--crate-name", name, "--target", TRIPLE])
            .arg(sources.join("library").join(root));
        command.arg(format!("--remap-path-prefix={}=", sources.display()));
        command.arg("--sysroot").arg(&staging).arg("--out-dir").arg(libraries(&staging));
        capture(&mut command).with_context(|| format!("cannot compile `{name}` for devices"))?;
    }
    fs::write(staging.join(LENGTHS_FILE), lengths(&staging)).with_context(unwritable)?;
    fs::rename(&staging, &sysroot).with_context(unwritable)?;
    Ok(sysroot)
}
