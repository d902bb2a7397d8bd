//! Where a shared library of LLVM may be.

use super::LLVM_VARIABLE;
use std::path::{Path, PathBuf};
use std::{env, fs, iter, process::Command};

/// LLVM's linker scripts have the names of libraries, but hold one line.
const SMALLEST_LIBRARY: u64 = 4096;

/// The libraries to try, best first. `major` is the version that the rustc in `sysroot` uses.
pub fn candidates(sysroot: &Path, major: u32) -> Box<dyn Iterator<Item = PathBuf>> {
    if let Some(chosen) = env::var_os(LLVM_VARIABLE).filter(|path| !path.is_empty()) {
        return Box::new(std::path::absolute(chosen).into_iter());
    }
    let sysroot = sysroot.to_owned();
    let shipped = libraries_in(&sysroot.join("lib"));
    let linked = iter::once_with(move || linked_by(&sysroot.join("bin/rustc"))).flatten();
    let others = iter::once_with(move || folders(major)).flatten();
    let mut seen = std::collections::HashSet::new();
    let files = shipped.into_iter().chain(linked).chain(others.flat_map(|it| libraries_in(&it)));
    let files = files.filter(move |file| seen.insert(file.canonicalize().ok()));
    Box::new(files.chain(bare_names(major)))
}

/// Whether `path` is a bare name, which only the system's loader can look for.
pub fn is_guess(path: &Path) -> bool {
    path.is_relative()
}

fn is_llvm(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_shared = name.contains(".so") || name.ends_with(".dylib");
    (name == "LLVM-C.dll" || name.starts_with("libLLVM") && is_shared)
        && fs::metadata(file).is_ok_and(|metadata| metadata.len() >= SMALLEST_LIBRARY)
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut paths = Vec::from_iter(entries.map(|entry| entry.path()));
    paths.sort();
    paths
}

fn libraries_in(folder: &Path) -> Vec<PathBuf> {
    entries(folder).into_iter().filter(|file| is_llvm(file)).collect()
}

/// A Linux distribution's rustc links the system's LLVM. glibc's loader says which, as for `ldd`.
fn linked_by(rustc: &Path) -> Option<PathBuf> {
    let output = Command::new(rustc).env("LD_TRACE_LOADED_OBJECTS", "1").output().ok()?;
    let listing = String::from_utf8(output.stdout).ok()?;
    let paths = listing.lines().filter_map(|line| line.split_once(" => ")?.1.rsplit_once(" ("));
    paths.map(|(path, _address)| PathBuf::from(path)).find(|file| is_llvm(file))
}

/// The folders of other Rust toolchains, and those where LLVM's installers put it.
fn folders(major: u32) -> Vec<PathBuf> {
    let search_path = env::var_os("PATH").unwrap_or_default();
    let programs = env::split_paths(&search_path).filter(|folder| folder.is_absolute());
    if cfg!(windows) {
        let installed = env::var_os("ProgramFiles").map(|it| Path::new(&it).join("LLVM/bin"));
        return programs.chain(installed).collect();
    }
    let rustup = env::var_os("RUSTUP_HOME").map(PathBuf::from);
    let rustup = rustup.or_else(|| Some(env::home_dir()?.join(".rustup")));
    let toolchains = rustup.map(|home| entries(&home.join("toolchains"))).unwrap_or_default();
    let on_path = programs.filter(|it| it.join("rustc").is_file()).map(|it| it.join(".."));
    let homebrew = ["/opt/homebrew/opt", "/usr/local/opt"].into_iter().flat_map(|kegs| {
        [format!("{kegs}/llvm@{major}"), format!("{kegs}/llvm")].map(PathBuf::from)
    });
    // rustup's stable toolchain sorts after its betas and nightlies.
    let prefixes = toolchains.into_iter().rev().chain(on_path).chain(homebrew);
    prefixes.map(|prefix| prefix.join("lib")).collect()
}

/// What Linux distributions call this version of the library, and the next.
fn bare_names(major: u32) -> impl Iterator<Item = PathBuf> {
    let versions = [major, major + 1].into_iter().filter(|_| cfg!(target_os = "linux"));
    versions.map(|major| format!("libLLVM.so.{major}.1").into())
}
