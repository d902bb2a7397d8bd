//! Has cargo and stable rustc compile device crates to bitcode, once for all targets.

mod hints;
pub mod probe;
pub mod sysroot;
pub mod toolchain;
pub mod wrapper;

pub use toolchain::Toolchain;

use crate::workspace::{DeviceCrate, Workspace, cargo, feature_arguments};
use crate::{cli::Options, messages, shell::Shell};
use anyhow::{Context, Result, bail};
use cargo_metadata::{Artifact, Message, camino::Utf8PathBuf};
use std::process::{Command, Stdio};

/// The Rust target whose bitcode every one of our targets starts from.
pub const TRIPLE: &str = "nvptx64-nvidia-cuda";

/// MIR is optimised, but LLVM IR not yet, since it must first be marked `convergent`.
const RUSTC_FLAGS: [&str; 5] = [
    "-Copt-level=3",
    "-Cno-prepopulate-passes",
    "-Ccodegen-units=1",
    "-Cdebuginfo=line-tables-only",
    "-Csymbol-mangling-version=v0",
];

/// Jump threading would copy a barrier into both arms of a branch, and destination propagation takes
/// quadratic time in a long function.
const WITHOUT_MIR_PASSES: &str = "-Zmir-enable-passes=-JumpThreading,-DestinationPropagation";

/// What to do about a library that cargo takes for fresh, and that cannot be read.
pub const DAMAGED: &str = "\nhelp: the file may be damaged; run `cargo dcompute clean`";

/// What a debug build adds to a profile.
pub const CHECKS: [&str; 2] = ["overflow-checks=true", "debug-assertions=true"];

/// A library that was compiled for the device.
pub struct Rlib {
    pub path: Utf8PathBuf,
    pub artifact: Artifact,
}

/// Builds `crates`, and gives them and their dependencies, dependents first.
pub fn build(
    workspace: &Workspace,
    crates: &[&DeviceCrate],
    toolchain: &Toolchain,
    options: &Options,
    shell: Shell,
) -> Result<Vec<Rlib>> {
    let mut selection =
        Vec::from_iter(crates.iter().map(|each| format!("--package={}", each.spec())));
    // A feature of a device crate that is not built now is no concern of this build.
    let owns = |each: &DeviceCrate, name: &str| each.has_feature(name);
    selection.extend(feature_arguments(options, |name| {
        crates.iter().any(|each| owns(each, name))
            || !workspace.device_crates.iter().any(|each| owns(each, name))
    }));
    selection.push(format!("--target={TRIPLE}"));

    let build = || cargo_build(workspace, &selection, toolchain, options, shell);
    let format = if shell.json { "json" } else { "json-render-diagnostics" };
    let output = build()?
        .args(["--message-format", format])
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run cargo")?;
    if shell.json {
        messages::forward(&output.stdout);
    }
    if !output.status.success() {
        // Cargo prints diagnostics in order only if it withholds their JSON, so ask again for that.
        let again =
            if shell.json { output } else { build()?.arg("--message-format=json").output()? };
        let hints = hints::Hints::from_messages(&again.stdout);
        bail!("the device code did not compile{}", hints.explain(&selection, options, shell));
    }
    let is_device_rlib = |file: &&Utf8PathBuf| {
        file.starts_with(workspace.build_directory.join(TRIPLE)) && file.extension() == Some("rlib")
    };
    let mut libraries = Vec::new();
    for message in Message::parse_stream(&*output.stdout) {
        if let Message::CompilerArtifact(artifact) = message? {
            let path = artifact.filenames.iter().find(is_device_rlib).cloned();
            libraries.extend(path.map(|path| Rlib { path, artifact }));
        }
    }
    libraries.reverse();
    Ok(libraries)
}

fn cargo_build(
    workspace: &Workspace,
    selection: &[String],
    toolchain: &Toolchain,
    options: &Options,
    shell: Shell,
) -> Result<Command> {
    let sysroot = format!("--sysroot={}", toolchain.sysroot.display());
    let mut command = cargo("build", options, shell);
    let profile = if options.debug { "dcompute-debug" } else { "dcompute" };
    command.args(selection).args(["--lib", "--keep-going", "--profile", profile]);
    let checks = CHECKS.iter().filter(|_| options.debug);
    let settings = ["inherits='release'", "lto='off'", "incremental=false"].iter().chain(checks);
    command.args(settings.map(|setting| format!("--config=profile.{profile}.{setting}")));
    command.arg("--target-dir").arg(&workspace.build_directory);
    command.env("CARGO_BUILD_BUILD_DIR", &workspace.build_directory);
    // This outranks every other source of flags, so the host's stay out.
    command.env("CARGO_ENCODED_RUSTFLAGS", [&RUSTC_FLAGS[..], &[&sysroot]].concat().join("\x1f"));
    command.env("RUSTC", &toolchain.rustc).env("CARGO_BUILD_DEP_INFO_BASEDIR", &workspace.root);
    wrapper::install(&mut command)?;
    Ok(command)
}
