//! All that a device build needs from Rust: rustc, cargo, our sysroot, and LLVM.

use super::{DAMAGED, RUSTC_FLAGS, TRIPLE, sysroot, wrapper::UNSTABLE_FLAGS};
use crate::cache::{digest, stamp};
use crate::rustc::{Rustc, USE_ANOTHER};
use crate::shell::{Shell, capture};
use crate::{cli::Options, workspace::Workspace};
use anyhow::{Context, Result, anyhow};
use dcompute_compiler::{LLVM_VARIABLE, Library, self_check};
use std::{
    env, fs, path::PathBuf, process::Command, sync::OnceLock, sync::mpsc, thread, time::Duration,
};

pub struct Toolchain {
    pub rustc: Rustc,
    /// Ours, with `core` as bitcode.
    pub sysroot: PathBuf,
    /// Changes whenever the same source could give other modules.
    pub identity: String,
    /// A process holds one LLVM. It is that of the workspace's newest rustc, which reads all bitcode.
    llvm_owner: Rustc,
    libraries: OnceLock<[Library; 3]>,
}

impl Toolchain {
    /// The first time, this builds the sysroot and runs the self-check.
    pub fn prepare(
        name: Option<&str>,
        workspace: &Workspace,
        options: &Options,
        shell: Shell,
    ) -> Result<Self> {
        let rustc = Rustc::find(name)?;
        // A toolchain that is missing is reported when one of its own crates is built.
        let find =
            |other| if other == name { Some(rustc.clone()) } else { Rustc::find(other).ok() };
        let all = workspace.toolchains().into_iter().filter_map(find);
        let llvm_owner = all.max_by_key(|each| each.llvm).unwrap_or_else(|| rustc.clone());
        let chosen_llvm = env::var_os(LLVM_VARIABLE).and_then(|file| stamp(file.as_ref()).ok());
        let tool = stamp(&env::current_exe()?)?;
        let identity = digest((tool, &rustc.description, &llvm_owner.description, chosen_llvm));

        let toolchain = Self {
            sysroot: sysroot::folder(&rustc)?,
            rustc,
            identity,
            llvm_owner,
            libraries: OnceLock::new(),
        };
        let certificate = toolchain.sysroot.join(format!("checked-{}", toolchain.identity));
        if !certificate.exists() {
            // Before the long build of `core`, which is of no use without LLVM.
            toolchain.llvm_owner.load_llvm()?;
        }
        sysroot::ensure(&toolchain.rustc, options.offline || options.frozen, shell)?;
        if !certificate.exists() {
            toolchain.check().map_err(|error| {
                let version = &toolchain.rustc.version;
                anyhow!("this cargo-dcompute cannot use rustc {version}: {error:#}\n{USE_ANOTHER}")
            })?;
            // In a cache that cannot be written, the check just runs each time.
            let _ = fs::write(certificate, "");
        }
        Ok(toolchain)
    }

    /// Loads LLVM, and reads the sysroot's `alloc`, `core` and `compiler_builtins`. That takes time, so a
    /// build with nothing to do never calls this.
    pub fn libraries(&self) -> Result<&[Library; 3]> {
        if let Some(libraries) = self.libraries.get() {
            return Ok(libraries);
        }
        self.llvm_owner.load_llvm()?;
        let [alloc, core, builtins] = ["alloc", "core", "compiler_builtins"].map(|name| {
            Library::read(&sysroot::library(&self.sysroot, name))
                .map_err(|e| anyhow!("{e}{DAMAGED}"))
        });
        let libraries = [alloc?, core?, builtins?];
        Ok(self.libraries.get_or_init(|| libraries))
    }

    /// Runs `build`. If that takes so long that something must have changed, another thread calls
    /// [`Self::libraries`] meanwhile.
    pub fn preload_during<T>(&self, build: impl FnOnce() -> T) -> T {
        const LONGER_THAN_A_NO_OP: Duration = Duration::from_millis(300);
        thread::scope(|scope| {
            let (_is_running, end) = mpsc::channel::<()>();
            scope.spawn(move || {
                if end.recv_timeout(LONGER_THAN_A_NO_OP) == Err(mpsc::RecvTimeoutError::Timeout) {
                    // Whoever needs them gets the error again.
                    let _ = self.libraries();
                }
            });
            build()
        })
    }

    /// A call of rustc that compiles a library for the device, outside cargo.
    pub fn rustc_command(&self) -> Command {
        let mut rustc = Command::new(&self.rustc.path);
        rustc.args(["--edition=2024", "--crate-type=lib", "--target", TRIPLE]);
        rustc.arg("--sysroot").arg(&self.sysroot);
        rustc
    }

    fn check(&self) -> Result<()> {
        let [_, core, builtins] = self.libraries()?;
        let folder = tempfile::tempdir()?;
        let [source, compiled] =
            ["self_check.rs", "self_check.rlib"].map(|it| folder.path().join(it));
        fs::write(&source, self_check::SOURCE)?;
        let mut rustc = self.rustc_command();
        rustc.env("RUSTC_BOOTSTRAP", "1").args(RUSTC_FLAGS).args(UNSTABLE_FLAGS);
        capture(rustc.arg(source).arg("-o").arg(&compiled))
            .context("the self-check does not compile")?;
        Ok(self_check::run(&[&Library::read(&compiled)?, core], builtins)?)
    }
}
