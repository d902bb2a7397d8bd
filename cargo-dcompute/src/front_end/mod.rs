//! Has cargo and stable rustc compile device crates to bitcode, once for all targets.

mod cargo_settings;
mod hints;
pub mod probe;
pub mod rust_src;
pub mod rustc;
mod std_advice;
pub mod sysroot;
mod toolchain;
pub mod wrapper;

pub use toolchain::Toolchain;

use crate::workspace::{DeviceCrate, Workspace, cargo_of, feature_arguments};
use crate::{cli::Options, messages, shell::Shell};
use anyhow::{Context, Result, bail};
use cargo_metadata::{Artifact, Message, camino::Utf8PathBuf};
use std::collections::BTreeSet;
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

/// What one run of cargo has built.
pub struct Libraries {
    /// The device crates and their dependencies, dependents first.
    pub rlibs: Vec<Rlib>,
    /// The folders in which rustc finds them, and the procedural macros that they use.
    pub folders: BTreeSet<Utf8PathBuf>,
}

/// Builds `crates` and their dependencies.
pub fn build(
    workspace: &Workspace,
    crates: &[&DeviceCrate],
    toolchain: &Toolchain,
    options: &Options,
    shell: Shell,
) -> Result<Libraries> {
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
    let (mut rlibs, mut folders) = (Vec::new(), BTreeSet::new());
    for message in Message::parse_stream(&*output.stdout) {
        if let Message::CompilerArtifact(artifact) = message? {
            let path = artifact.filenames.iter().find(is_device_rlib).cloned();
            let files = artifact.filenames.iter().filter(|_| !artifact.target.is_custom_build());
            folders.extend(files.filter_map(|file| Some(file.parent()?.to_owned())));
            rlibs.extend(path.map(|path| Rlib { path, artifact }));
        }
    }
    rlibs.reverse();
    Ok(Libraries { rlibs, folders })
}

fn cargo_build(
    workspace: &Workspace,
    selection: &[String],
    toolchain: &Toolchain,
    options: &Options,
    shell: Shell,
) -> Result<Command> {
    let sysroot = format!("--sysroot={}", toolchain.sysroot.display());
    let settings = cargo_settings::load()?;
    let flags =
        [&RUSTC_FLAGS.map(String::from)[..], &[sysroot], &cargo_settings::cfg_flags(&settings)?];
    let mut command = cargo_of(toolchain.rustc.toolchain.as_deref(), "build", options, shell);
    wrapper::install(&mut command, settings.build.rustc_wrapper)?;
    let profile = if options.debug { "dcompute-debug" } else { "dcompute" };
    command.args(selection).args(["--lib", "--keep-going", "--profile", profile]);
    let checks = CHECKS.iter().filter(|_| options.debug);
    let settings = ["inherits='release'", "lto='off'", "incremental=false"].iter().chain(checks);
    command.args(settings.map(|setting| format!("--config=profile.{profile}.{setting}")));
    command.arg("--target-dir").arg(&workspace.build_directory);
    command.env("CARGO_BUILD_BUILD_DIR", &workspace.build_directory);
    // This outranks every other source of flags, so those for the host stay out.
    command.env("CARGO_ENCODED_RUSTFLAGS", flags.concat().join("\x1f"));
    command
        .env("RUSTC", &toolchain.rustc.path)
        .env("CARGO_BUILD_DEP_INFO_BASEDIR", &workspace.root);
    Ok(command)
}
