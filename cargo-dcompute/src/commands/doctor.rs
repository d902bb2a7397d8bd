//! `cargo dcompute doctor`.

use crate::cli::Options;
use crate::front_end::{rust_src::RustSrc, sysroot};
use crate::shell::{self, Shell, capture, counted};
use crate::{project::Project, rustc::Rustc, workspace};
use anyhow::{Context, Result, ensure};
use dcompute_runtime::{Backend, Device};
use std::{collections::BTreeSet, fs, process::Command};

struct Examination {
    shell: Shell,
    faults: usize,
}

impl Examination {
    fn passes<T>(&mut self, outcome: Result<T>) -> Option<T> {
        self.faults += usize::from(outcome.is_err());
        outcome.inspect_err(shell::error).ok()
    }

    fn report(&mut self, finding: Result<String>) {
        if let Some(found) = self.passes(finding) {
            self.shell.status("Found", found);
        }
    }

    /// Gives the toolchains that the workspace uses, or the active one.
    fn workspace(&mut self, options: &Options) -> BTreeSet<Option<String>> {
        let has_manifest = |folder: &std::path::Path| folder.join("Cargo.toml").exists();
        let is_wanted = options.manifest_path.is_some()
            || std::env::current_dir().is_ok_and(|folder| folder.ancestors().any(has_manifest));
        let opened =
            is_wanted.then(|| Project::open_unchanged(options, self.shell).map(|it| it.workspace));
        let Some(workspace) = opened.and_then(|it| self.passes(it)) else { return [None].into() };
        let count = counted(workspace.device_crates.len(), "device crate");
        self.report(Ok(format!("{count} in `{}`", workspace.root)));
        self.passes(super::build::ensure_upgraded(&workspace));
        workspace.toolchains().into_iter().map(|name| name.map(Into::into)).collect()
    }

    fn toolchain(&mut self, name: Option<&str>) -> Option<Rustc> {
        let rustc = self.passes(Rustc::find(name))?;
        self.report(Ok(format!("rustc {}, with LLVM {}", rustc.version, rustc.llvm)));
        self.report(linker(&rustc));
        self.report(RustSrc::find(&rustc).map(|it| format!("rust-src in `{}`", it.root.display())));
        Some(rustc)
    }

    /// A back end that is absent is no fault, unless it is forced.
    fn devices(&mut self) {
        let listed = Device::list();
        for &backend in Backend::ALL {
            let mut own = listed.iter().filter(|each| each.backend == backend).peekable();
            if own.peek().is_none() {
                Device::new(backend).err().into_iter().for_each(shell::warning);
            } else {
                let left_out = Device::unusable(backend).into_iter();
                left_out.for_each(|why| shell::warning(format!("unusable on {backend}: {why}")));
            }
            for each in own {
                let is_emulated = each.is_software && backend != Backend::Cpu;
                let note =
                    if is_emulated { "; a software driver, used only if forced" } else { "" };
                let opened = Device::open(each).map_err(Into::into);
                self.report(opened.map(|_| format!("{backend}: {}{note}", each.name)));
            }
        }
        let best = Device::best().context("`DCOMPUTE_BACKEND` cannot be obeyed");
        self.report(best.map(|it| format!("that programs will run on {}", it.backend())));
    }
}

fn cargo() -> Result<String> {
    let version = capture(Command::new(workspace::cargo_program()).arg("--version"));
    Ok(version.map_err(with_help("install Rust; see https://rustup.rs"))?.trim().into())
}

/// Procedural macros and build scripts are linked for the host.
fn linker(rustc: &Rustc) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let source = folder.path().join("main.rs");
    fs::write(&source, "fn main() {}")?;
    let install = match std::env::consts::OS {
        "windows" => "install Visual Studio's C++ build tools",
        "macos" => "run `xcode-select --install`",
        _ => "install a C toolchain, such as `build-essential`",
    };
    capture(Command::new(&rustc.path).arg(source).arg("--out-dir").arg(folder.path()))
        .map_err(with_help(install))?;
    Ok("a linker".into())
}

fn cache() -> Result<String> {
    let folder = sysroot::cache()?;
    fs::create_dir_all(&folder)
        .and_then(|()| tempfile::tempfile_in(&folder))
        .with_context(|| format!("cannot write to `{}`", folder.display()))
        .map_err(with_help("set XDG_CACHE_HOME to a folder of yours"))?;
    Ok(format!("a cache in `{}`", folder.display()))
}

fn with_help(help: &str) -> impl Fn(anyhow::Error) -> anyhow::Error {
    move |error| anyhow::anyhow!("{error:#}\nhelp: {help}")
}

pub fn run(options: &Options, shell: Shell) -> Result<()> {
    let mut examination = Examination { shell, faults: 0 };
    for finding in [Ok(format!("cargo-dcompute {}", env!("CARGO_PKG_VERSION"))), cargo(), cache()] {
        examination.report(finding);
    }
    let names = examination.workspace(options);
    let compilers = names.iter().filter_map(|name| examination.toolchain(name.as_deref()));
    if let Some(newest) = compilers.max_by_key(|rustc| rustc.llvm) {
        examination.report(newest.load_llvm().map(ToString::to_string));
    }
    examination.devices();
    ensure!(examination.faults == 0, "found {}", counted(examination.faults, "fault"));
    shell.status("Finished", "with no fault");
    Ok(())
}
