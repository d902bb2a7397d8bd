//! `cargo dcompute new`.

use crate::cli::{Options, Template};
use crate::{shell::Shell, workspace::Workspace};
use anyhow::{Context, Result, ensure};
use std::{fs, path::Path};

/// Files of the checkout, by their paths in it.
const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// Where a file goes in a project, if anywhere. Templates rename what cargo and git would act on.
fn destination(path: &str, template: &str) -> Option<String> {
    let Some(in_templates) = path.strip_prefix("templates/") else {
        return Some(format!("vendor/dcompute/{path}"));
    };
    let (_, path) =
        in_templates.split_once('/').filter(|(folder, _)| ["common", template].contains(folder))?;
    Some(path.replace("Cargo.toml.in", "Cargo.toml").replace("gitignore", ".gitignore"))
}

pub fn run(project: &Path, template: Template, shell: Shell) -> Result<()> {
    let shown = project.display();
    ensure!(
        project.to_str().is_some_and(|name| !name.is_empty()),
        "`{shown}` is not a usable name\nhelp: cargo needs a path in UTF-8"
    );
    let is_free =
        !project.exists() || project.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    ensure!(is_free, "`{shown}` exists already\nhelp: choose another name, or an empty folder");
    let template = match template {
        Template::Basic => "basic",
        Template::Image => "image",
    };
    for (path, contents) in EMBEDDED {
        if let Some(path) = destination(path, template).map(|path| project.join(path)) {
            let written = fs::create_dir_all(path.parent().unwrap_or(project))
                .and_then(|()| fs::write(&path, contents));
            written.with_context(|| format!("cannot write `{}`", path.display()))?;
        }
    }
    // Opening it writes the host crate's stub, without which editors could not load the workspace.
    Workspace::open(
        &Options { manifest_path: Some(project.join("Cargo.toml")), ..Options::default() },
        shell,
    )?;
    shell.status(
        "Created",
        format_args!("`{shown}` from the {template} template; try `cargo dcompute run` in it"),
    );
    Ok(())
}
