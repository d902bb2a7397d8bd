//! Projects that an earlier release made. `tests/frozen` holds one for each release, as committed.

use crate::project::{Outcome, Project, checkout, contents_of};
use std::fs;

const EDITED: &str = "vendor/dcompute/crates/dcompute/src/block.rs";

fn frozen() -> Project {
    let project = Project::empty();
    let archive = checkout().join("cargo-dcompute/tests/frozen/37cc9b3.tar.gz");
    project.command("tar", &["--touch", "-xf"]).arg(archive).passes();
    project
}

#[test]
fn a_build_upgrades_the_first_release_and_says_so() {
    let project = frozen();
    let before = contents_of(&project.path(""));
    for command in [&["check"][..], &["build", "--check"], &["inspect", "saxpy"], &["doctor"]] {
        project.tool(command).fails_with(&["out of date", "run `cargo dcompute build`"]);
    }
    assert!(contents_of(&project.path("")) == before);

    // Neither is an edit: git on Windows writes such line ends, and the notes are not our file.
    project.write(EDITED, project.read(EDITED).replace('\n', "\r\n"));
    project.write("vendor/dcompute/notes", "mine");
    project.tool(&["build"]).passes_with(&["Upgraded `vendor/dcompute`", "`gpu`"]);
    let printed =
        project.cargo(&["run", "-q", "--locked"]).env("DCOMPUTE_BACKEND", "vulkan").passes();
    assert_eq!(printed, "[12.0, 24.0, 36.0] on vulkan\n");
    assert!(!project.tool(&["build", "--locked"]).passes().contains("Upgraded"));

    project.tool(&["new", "fresh"]).passes();
    project.write("fresh/vendor/dcompute/notes", "mine");
    assert!(contents_of(&project.path("vendor")) == contents_of(&project.path("fresh/vendor")));
}

#[test]
fn an_edited_copy_of_the_libraries_is_left_as_it_is() {
    let project = frozen();
    project.append(EDITED, "// Mine.\n");
    let before = contents_of(&project.path(""));
    let words =
        ["nothing was changed", "`crates/dcompute/src/block.rs`", "move `vendor/dcompute` away"];
    project.tool(&["build"]).fails_with(&words);
    assert!(contents_of(&project.path("")) == before);
}

#[test]
fn an_upgrade_that_fails_changes_nothing() {
    let project = frozen();
    let before = contents_of(&project.path(""));

    project.tool(&["build"]).env("RUSTC_WRAPPER", "false").fails_with(&["`false "]);
    assert!(contents_of(&project.path("")) == before);
}

#[test]
fn a_copy_from_a_later_release_is_never_replaced() {
    let project = Project::from_template("basic");
    let list = "vendor/dcompute/.dcompute-checksums";
    project.replace(
        list,
        concat!("cargo-dcompute ", env!("CARGO_PKG_VERSION")),
        "cargo-dcompute 99.0.0",
    );
    project.tool(&["build"]).fails_with(&["a later cargo-dcompute", "update cargo-dcompute"]);
}

/// A library's users get its published host crate with whatever runtime is newest.
#[test]
fn a_host_crate_of_the_first_release_runs_on_this_runtime() {
    let project = frozen();
    // Packaging leaves it out.
    fs::remove_file(project.path("gpu/modules/kernels.sources")).unwrap();
    let own = checkout().join("crates/");
    project.replace("Cargo.toml", "vendor/dcompute/crates/", own.to_str().unwrap());
    fs::copy(checkout().join("Cargo.lock"), project.path("Cargo.lock")).unwrap();
    for backend in ["vulkan", "cpu"] {
        let printed = project.cargo(&["run", "-q"]).env("DCOMPUTE_BACKEND", backend).passes();
        assert_eq!(printed, format!("[12.0, 24.0, 36.0] on {backend}\n"));
    }
}
