//! A project to test on, and ways to run commands in it.

use crate::target_directories::{self, Lease};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs, os::unix::fs::PermissionsExt};
use tempfile::TempDir;

pub const TOOL: &str = env!("CARGO_BIN_EXE_cargo-dcompute");

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(|file| file.into_path()).collect()
}

/// Contents by path from `folder`.
pub fn contents_of(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let read = |file: PathBuf| (file.strip_prefix(folder).unwrap().into(), fs::read(file).unwrap());
    files_in(folder).into_iter().map(read).collect()
}

/// What follows `verb` in each status line that has it.
pub fn statuses<'a>(printed: &'a str, verb: &str) -> Vec<&'a str> {
    let rests = printed.lines().filter_map(|line| line.trim_start().strip_prefix(verb));
    rests.filter_map(|rest| rest.split_whitespace().next()).collect()
}

/// A temporary folder, with a target directory that no other test uses meanwhile.
pub struct Project {
    folder: TempDir,
    targets: Lease,
}

impl Project {
    /// An empty folder.
    pub fn empty() -> Self {
        Self::with_targets(target_directories::lease(|seed| {
            let project = Self::with_targets(seed);
            project.write_basic_template();
            project.append("kernels/src/lib.rs", "#[dcompute::test]\nfn nothing() {}\n");
            project.tool(&["test"]).passes();
            project.cargo(&["check"]).passes();
            project.targets
        }))
    }

    fn with_targets(targets: Lease) -> Self {
        Self { folder: tempfile::tempdir().unwrap(), targets }
    }

    /// What `cargo dcompute new` makes.
    pub fn from_template(template: &str) -> Self {
        let project = Self::empty();
        project.tool(&["new", ".", "--template", template]).passes();
        project.pin_dependencies(".");
        project
    }

    /// The basic template on the checkout's libraries, which are then built only once.
    pub fn new() -> Self {
        let project = Self::empty();
        project.write_basic_template();
        project
    }

    fn write_basic_template(&self) {
        self.tool(&["new", ".", "--template", "basic"]).passes();
        fs::remove_dir_all(self.path("vendor")).unwrap();
        let location = toml_edit::value(checkout().join("crates/dcompute").to_str().unwrap());
        let runtime =
            toml_edit::value(checkout().join("crates/dcompute-runtime").to_str().unwrap());
        let mut manifest: toml_edit::DocumentMut = self.read("Cargo.toml").parse().unwrap();
        manifest["patch"]["crates-io"]["dcompute"]["path"] = location;
        manifest["patch"]["crates-io"]["dcompute-runtime"]["path"] = runtime;
        self.write("Cargo.toml", manifest.to_string());
        self.pin_dependencies(".");
    }

    /// Gives the workspace in `folder` the checkout's versions of dependencies, which are built already.
    pub fn pin_dependencies(&self, folder: &str) {
        fs::copy(checkout().join("Cargo.lock"), self.path(folder).join("Cargo.lock")).unwrap();
    }

    /// [`Self::new`], built.
    pub fn built() -> Self {
        let project = Self::new();
        project.tool(&["build"]).passes();
        project
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    /// Its target directory, which holds what earlier tests have built.
    pub fn targets(&self) -> &Path {
        &self.targets.directory
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn write(&self, file: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), contents).unwrap();
    }

    pub fn append(&self, file: &str, text: &str) {
        self.write(file, self.read(file) + text);
    }

    #[track_caller]
    pub fn replace(&self, file: &str, old: &str, new: &str) {
        assert!(self.read(file).contains(old), "`{old}` is not in {file}");
        self.write(file, self.read(file).replace(old, new));
    }

    /// Writes a shell script that stands in for a program.
    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        self.write(name, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        self.path(name)
    }

    /// Every file of the host crate.
    pub fn host_crate(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        contents_of(&self.path("gpu"))
    }

    /// Its PTX and SPIR-V files.
    pub fn modules(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let mut files = self.host_crate();
        files.retain(|file, _| file.extension().is_some_and(|end| end == "ptx" || end == "spv"));
        files
    }

    /// How many modules there are without the specialised ones: one for each kernel and target.
    pub fn general_modules(&self) -> usize {
        self.modules()
            .keys()
            .filter(|file| !file.to_string_lossy().contains(".specialized."))
            .count()
    }

    /// Builds a project that has not been built yet, and gives the device sysroot that it used. Tests
    /// copy that where they can, since `core` takes half a minute to compile.
    pub fn build_and_find_sysroot(&self) -> PathBuf {
        let body = r#"printf '%s\n' "$@" >>"${0%/*}/arguments"; exec rustc "$@""#;
        self.tool(&["build"]).env("RUSTC", self.script("logging-rustc", body)).passes();
        let arguments = self.read("arguments");
        arguments.lines().rev().find_map(|line| line.strip_prefix("--sysroot=")).unwrap().into()
    }

    /// Adds a device crate with the dependencies of `kernels`.
    pub fn add_device_crate(&self, name: &str, source: &str) {
        let manifest = self.read("kernels/Cargo.toml").replace("kernels", name);
        self.write(&format!("{name}/Cargo.toml"), manifest);
        self.write(&format!("{name}/src/lib.rs"), source);
        self.replace("Cargo.toml", "members = [", &format!("members = [{name:?}, "));
    }

    /// Makes `saxpy` subtract, or add again.
    pub fn edit_kernel(&self) {
        let adds = self.read("kernels/src/lib.rs").contains("*y +=");
        let [old, new] = if adds { ["*y +=", "*y -="] } else { ["*y -=", "*y +="] };
        self.replace("kernels/src/lib.rs", old, new);
    }

    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.folder.path());
        command.env("CARGO_TARGET_DIR", self.targets());
        // These save CPU time. `build_lean` in scripts/environment.sh sets the same.
        command.env("CARGO_INCREMENTAL", "0").env("CARGO_PROFILE_DEV_DEBUG", "false");
        command.env("CARGO_PROFILE_DEV_CODEGEN_UNITS", "1");
        command.env("CARGO_PROFILE_DEV_BUILD_OVERRIDE_CODEGEN_UNITS", "1");
        // Tests start thousands of programs, so they go past rustup's proxies and the linter of `.ci/run`.
        let (toolchain, path) = (Path::new(env!("CARGO")).parent().unwrap(), env::var("PATH"));
        command.env("PATH", format!("{}:{}", toolchain.display(), path.unwrap()));
        command.env_remove("RUSTC_WORKSPACE_WRAPPER");
        // lavapipe's optimiser takes far longer than any of these kernels runs.
        command.env("GALLIVM_PERF", "nopt");
        command.env("CARGO_TERM_COLOR", "never").env("DCOMPUTE_BACKEND", "cpu");
        command
    }

    pub fn tool(&self, arguments: &[&str]) -> Command {
        self.command(TOOL, arguments)
    }

    pub fn cargo(&self, arguments: &[&str]) -> Command {
        self.command(env!("CARGO"), arguments)
    }
}

/// Runs a command, and gives all that it printed.
pub trait Outcome {
    fn passes(&mut self) -> String;
    /// What it prints must hold each of `words`.
    #[track_caller]
    fn passes_with(&mut self, words: &[&str]) -> String {
        let text = self.passes();
        assert_holds(&text, words);
        text
    }
    /// The command must end by itself, with an error that holds each of `words`.
    fn fails_with(&mut self, words: &[&str]) -> String;
}

#[track_caller]
pub fn assert_holds(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "`{word}` is not in:\n{text}");
    }
}

fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&[&*output.stdout, &output.stderr].concat()).into()
}

impl Outcome for Command {
    #[track_caller]
    fn passes(&mut self) -> String {
        let output = self.output().unwrap();
        assert!(output.status.success(), "{self:?} failed:\n{}", printed(&output));
        printed(&output)
    }

    #[track_caller]
    fn fails_with(&mut self, words: &[&str]) -> String {
        let output = self.output().unwrap();
        let text = printed(&output);
        assert!(matches!(output.status.code(), Some(1..)), "{}:\n{text}", output.status);
        assert_holds(&text, words);
        text
    }
}
