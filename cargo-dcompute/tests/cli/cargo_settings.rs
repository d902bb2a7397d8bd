//! What the tool takes from cargo's configuration, and what it asks of cargo for the application.

use crate::project::{Outcome, Project, assert_holds};

#[test]
fn a_cfg_reaches_the_dependencies_of_a_device_crate() {
    let project = Project::new();
    project.write("picky/Cargo.toml", "[package]\nname = \"picky\"\nedition = \"2024\"\n");
    let demand =
        "#![no_std]\n#[cfg(not(backend = \"none\"))]\ncompile_error!(\"choose a backend\");";
    project.write("picky/src/lib.rs", demand);
    project.append("kernels/Cargo.toml", "picky.path = \"../picky\"\n");
    project.tool(&["check"]).fails_with(&["choose a backend"]);

    // The other flag would break the device build, if it got there.
    let flags = "-Cno-such-option --cfg backend=\"none\"";
    project.tool(&["check"]).env("RUSTFLAGS", flags).passes();
    let table = "[target.nvptx64-nvidia-cuda]\nrustflags = ['--cfg', 'backend=\"none\"']\n";
    project.write(".cargo/config.toml", table);
    project.tool(&["check"]).passes();
}

#[test]
fn the_application_gets_the_back_ends_of_its_targets_and_no_others() {
    let project = Project::new();
    let dependencies = |build: &[&str]| {
        project.tool(&["build"]).args(build).passes();
        project.cargo(&["tree", "--locked", "--package=app", "--prefix=none"]).passes()
    };
    let usual = dependencies(&[]);
    assert!(usual.contains("\nash ") && !usual.contains("opencl3"), "{usual}");
    assert!(!dependencies(&["--target=nvptx64", "--locked"]).contains("\nash "));
    assert_holds(&dependencies(&["--target=spirv-opencl", "--locked"]), &["opencl3"]);
    project.replace("app/Cargo.toml", "\"../gpu\"", "\"../gpu\", features = [\"opencl\"]");
    assert_holds(&dependencies(&[]), &["\nash ", "opencl3"]);
}

#[test]
fn rustfmt_and_a_build_never_undo_each_other() {
    let project = Project::built();
    project.cargo(&["fmt", "--all", "--check"]).passes();
    project.write("rustfmt.toml", "hard_tabs = true\nmax_width = 60\n");
    let before = project.host_crate();
    project.cargo(&["fmt"]).passes();
    assert!(project.host_crate() == before);
}

/// ultraviolet turns on `std` in its own dependency, wide.
#[test]
fn a_dependency_that_turns_std_on_in_another_is_named() {
    let project = Project::new();
    project.append(
        "kernels/Cargo.toml",
        "ultraviolet = { version = \"=0.10.0\", default-features = false }\n",
    );
    let words = ["crate `wide` needs `std`", "`ultraviolet` turns its feature `std` on", "[patch]"];
    assert!(!project.tool(&["check"]).fails_with(&words).contains("turn off its feature"));
}
