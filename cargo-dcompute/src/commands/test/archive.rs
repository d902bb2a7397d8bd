//! Packs the test programs with a script that runs them.
//!
//! An archive holds all that it needs, so no later release has to read it.

use super::{UNBUILT, kernel_tests::KernelTests};
use crate::host_crate::harness::{SUPERVISOR_TARGET, TESTS_TARGET};
use crate::shell::{Shell, capture};
use anyhow::{Context, Result, ensure};
use cargo_metadata::{Message, camino::Utf8PathBuf};
use dcompute_runtime::Backend;
use std::process::{Command, Stdio};
use std::{env::consts::EXE_EXTENSION, fs, path::Path};

const FOLDER: &str = "dcompute-tests";

pub fn write(
    file: &Path,
    kernel_tests: &KernelTests,
    ordinary: Command,
    unbuilt: &[Backend],
    shell: Shell,
) -> Result<()> {
    let unwritable = || format!("cannot write `{}`", file.display());
    let file = std::path::absolute(file)?;
    // Beside the file, so that a finished archive can be renamed into its place.
    let staging = tempfile::tempdir_in(file.parent().unwrap_or(&file)).with_context(unwritable)?;
    let root = staging.path().join(FOLDER);
    for folder in ["kernel-tests", "tests"] {
        fs::create_dir_all(root.join(folder))?;
    }
    let mut own = kernel_tests.cargo();
    own.args(["--test", SUPERVISOR_TARGET]);
    for (name, program) in programs(own)? {
        if name == SUPERVISOR_TARGET {
            fs::copy(program, root.join(name).with_extension(EXE_EXTENSION))?;
        } else if name == TESTS_TARGET && !kernel_tests.found.is_empty() {
            fs::copy(program, root.join("kernel-tests").join(name).with_extension(EXE_EXTENSION))?;
        }
    }
    for (_, program) in programs(ordinary)? {
        fs::copy(&program, root.join("tests").join(program.file_name().unwrap_or_default()))?;
    }
    fs::write(root.join("run"), script(unbuilt))?;
    #[cfg(unix)]
    fs::set_permissions(root.join("run"), std::os::unix::fs::PermissionsExt::from_mode(0o755))?;

    // tar chooses a compression by the name's end.
    let packed = staging.path().join("packed").with_extension(file.extension().unwrap_or_default());
    capture(
        Command::new("tar").arg("-caf").arg(&packed).arg("-C").arg(staging.path()).arg(FOLDER),
    )?;
    fs::rename(packed, &file).with_context(unwritable)?;
    shell.status(
        "Archived",
        format_args!("`{}`; unpack it with tar, and start `{FOLDER}/run`", file.display()),
    );
    Ok(())
}

fn script(unbuilt: &[Backend]) -> String {
    let built = Backend::ALL.iter().filter(|each| !unbuilt.contains(each));
    let skipped = unbuilt.iter().map(|backend| format!("warning: skipped {backend}: {UNBUILT}\n"));
    include_str!("run.sh")
        .replace("@BUILT@", &Vec::from_iter(built.map(Backend::to_string)).join(" "))
        .replace("@SKIPPED@", &String::from_iter(skipped))
}

/// Builds what `cargo_test` would run. Gives each target's name and program.
fn programs(mut cargo_test: Command) -> Result<Vec<(String, Utf8PathBuf)>> {
    cargo_test.args(["--no-run", "--message-format=json-render-diagnostics"]);
    let output = cargo_test.stderr(Stdio::inherit()).output().context("cannot run cargo")?;
    ensure!(output.status.success(), "the tests did not compile");
    let mut programs = Vec::new();
    for message in Message::parse_stream(&*output.stdout) {
        if let Message::CompilerArtifact(artifact) = message?
            && (artifact.profile.test || artifact.target.is_test())
        {
            programs.extend(artifact.executable.map(|program| (artifact.target.name, program)));
        }
    }
    Ok(programs)
}
