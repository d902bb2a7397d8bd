//! A project to test on, and ways to run commands in it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, os::unix::fs::PermissionsExt};
use tempfile::TempDir;

pub const TOOL: &str = env!("CARGO_BIN_EXE_cargo-dcompute");

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub struct Project {
    folder: TempDir,
    _turn: MutexGuard<'static, ()>,
}

impl Project {
    /// What `cargo dcompute new` makes.
    pub fn from_template(template: &str) -> Self {
        // All projects share a target directory, where their packages have the same names.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let project = Self { folder: tempfile::tempdir().unwrap(), _turn };
        project.tool(&["new", ".", "--template", template]).passes();
        project
    }

    /// The basic template on the checkout's libraries, which are then built only once.
    pub fn new() -> Self {
        let project = Self::from_template("basic");
        fs::remove_dir_all(project.path("vendor")).unwrap();
        let location = toml_edit::value(checkout().join("crates/dcompute").to_str().unwrap());
        let runtime =
            toml_edit::value(checkout().join("crates/dcompute-runtime").to_str().unwrap());
        let mut manifest: toml_edit::DocumentMut = project.read("Cargo.toml").parse().unwrap();
        manifest["patch"]["crates-io"]["dcompute"]["path"] = location;
        manifest["patch"]["crates-io"]["dcompute-runtime"]["path"] = runtime;
        project.write("Cargo.toml", manifest.to_string());
        fs::copy(checkout().join("Cargo.lock"), project.path("Cargo.lock")).unwrap();
        project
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
        let entries = walkdir::WalkDir::new(self.path("gpu")).into_iter().map(Result::unwrap);
        let files = entries.filter(|entry| entry.file_type().is_file());
        files.map(|file| (file.path().into(), fs::read(file.path()).unwrap())).collect()
    }

    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.folder.path());
        command.env("CARGO_TARGET_DIR", checkout().join("target/projects"));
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
    /// The command must end by itself, with an error that holds each of `words`.
    fn fails_with(&mut self, words: &[&str]) -> String;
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
        for word in words {
            assert!(text.contains(word), "`{word}` is not in:\n{text}");
        }
        text
    }
}
