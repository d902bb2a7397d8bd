//! `cargo dcompute new`.

use crate::cli::{Options, Template};
use crate::host_crate::launches::struct_name;
use crate::{files::Files, project::Project, shell::Shell, templates};
use anyhow::{Result, ensure};
use std::path::Path;

/// What the library template calls its package.
const LIBRARY: &str = "my-library";

pub fn run(project: &Path, template: Template, shell: Shell) -> Result<()> {
    let shown = project.display();
    ensure!(
        project.to_str().is_some_and(|name| !name.is_empty()),
        "`{shown}` is not a usable name\nhelp: cargo needs a path in UTF-8"
    );
    let is_free =
        !project.exists() || project.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    ensure!(is_free, "`{shown}` exists already\nhelp: choose another name, or an empty folder");
    let (mut files, next) = match template {
        Template::Library => (named_after(project, templates::files(template)?)?, "test"),
        _ => (templates::files(template)?, "run"),
    };
    files.extend(templates::vendored());
    templates::write(project, &files)?;
    // Opening it writes the host crate's stub, without which editors could not load the workspace.
    Project::open(&Options::at(Some(project.join("Cargo.toml"))), shell)?;
    shell.status(
        "Created",
        format_args!("`{shown}` from the {template} template; try `cargo dcompute {next}` in it"),
    );
    Ok(())
}

/// Packages that are published need names of their own.
fn named_after(project: &Path, files: Files) -> Result<Files> {
    let project = project.canonicalize().unwrap_or_else(|_| project.into());
    let name = project.file_name().unwrap_or_default().to_string_lossy();
    ensure!(
        templates::is_crate_name(&name),
        "a library is named after its folder, and `{name}` is not a package name\n\
         help: begin with a letter, and use only ASCII letters, digits, `-` and `_`"
    );
    let [old, new] = [LIBRARY, &name].map(|name| struct_name(&format!("{name}_kernels")));
    let rename = |(path, text)| {
        Ok((path, String::from_utf8(text)?.replace(&old, &new).replace(LIBRARY, &name).into()))
    };
    files.into_iter().map(rename).collect()
}
