//! Compiles the `#[dcompute::test]`s, and writes the program that runs them.

use crate::commands::{build, checks::Checks};
use crate::host_crate::{harness, launches};
use crate::project::Project;
use crate::workspace::{DeviceCrate, cargo};
use crate::{cache::digest, cli::Options, files::Files, modules::Goal, shell::Shell};
use anyhow::{Context, Result};
use cargo_metadata::camino::Utf8PathBuf;
use std::{fs, process::Command};

const MAIN_FILE: &str = "src/main.rs";

pub struct KernelTests<'a> {
    /// Their paths, one on each line.
    pub found: String,
    source: Utf8PathBuf,
    arguments: Vec<String>,
    options: &'a Options,
    shell: Shell,
}

impl<'a> KernelTests<'a> {
    pub fn generate(
        project @ Project { workspace, host }: &Project,
        crates: &[&DeviceCrate],
        is_whole_workspace: bool,
        options: &'a Options,
        shell: Shell,
    ) -> Result<Self> {
        let (mut files, mut main, mut found) = (Files::new(), String::new(), String::new());
        let mut checks = Checks::default();
        for built in build::compile(project, crates, Goal::Tests, options, shell)? {
            main += &format!(
                "include!({:?});\n",
                format!("../{}", launches::path(&built.device_crate.name))
            );
            checks.add(built.checks);
            found += &built.tests;
            files.extend(built.part.files);
        }
        files.insert(MAIN_FILE.into(), main.into());
        let folder = workspace.build_directory.join("tests").join(digest(&workspace.root));
        for (name, contents) in files {
            let path = folder.join(name);
            // A file that is left alone does not make cargo build again.
            if fs::read(&path).ok().as_ref() != Some(&contents) {
                let written = crate::files::write(path.as_ref(), &contents);
                written.with_context(|| format!("cannot write `{path}`"))?;
            }
        }
        let mut arguments = checks.arguments("test");
        // With the packages of the ordinary tests selected, cargo builds the runtime once for both.
        arguments.push(if is_whole_workspace {
            "--workspace".into()
        } else {
            format!("--package={}", host.name)
        });
        Ok(Self { found, source: folder.join(MAIN_FILE), arguments, options, shell })
    }

    /// The `cargo test` that runs them.
    pub fn cargo(&self) -> Command {
        let mut cargo = cargo("test", self.options, self.shell);
        cargo.args(&self.arguments).args(["--test", harness::TESTS_TARGET]);
        cargo.env(harness::SOURCE_VARIABLE, &self.source);
        cargo
    }
}
