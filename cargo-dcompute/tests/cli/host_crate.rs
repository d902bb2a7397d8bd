use crate::project::{Outcome, Project, files_in};
use std::fs;

#[test]
fn stale_modules_never_run() {
    let project = Project::built();
    project.cargo(&["build"]).passes();
    project.edit_kernel();
    project.cargo(&["build"]).fails_with(&["lib.rs", "run `cargo dcompute build`"]);
    let printed = project.tool(&["run", "-q"]).env("DCOMPUTE_BACKEND", "vulkan").passes();
    assert_eq!(printed, "[8.0, 16.0, 24.0] on vulkan\n");
}

#[test]
fn a_clone_without_the_host_crate_builds() {
    let project = Project::built();
    let before = project.host_crate();
    fs::remove_dir_all(project.path("gpu")).unwrap();
    project.tool(&["build", "--locked"]).passes();
    assert!(project.host_crate() == before);
}

#[test]
fn files_of_the_user_are_never_overwritten() {
    let project = Project::built();
    let refuses = || {
        let before = project.host_crate();
        project.tool(&["build"]).fails_with(&["holds files that cargo-dcompute did not write"]);
        assert!(project.host_crate() == before);
    };
    project.write("gpu/src/mine.rs", "// mine");
    project.edit_kernel();
    refuses();

    fs::remove_dir_all(project.path("gpu")).unwrap();
    project.write("gpu/Cargo.toml", "[package]\nname = \"gpu\"\nedition = \"2024\"\n");
    project.write("gpu/src/lib.rs", "// mine");
    refuses();
}

#[test]
fn a_build_with_no_change_touches_no_file() {
    let project = Project::built();
    let times = || {
        let files = files_in(&project.path("gpu")).into_iter();
        Vec::from_iter(files.map(|file| file.metadata().unwrap().modified().unwrap()))
    };
    let before = times();
    assert!(project.tool(&["build"]).passes().contains("(unchanged)"));
    assert_eq!(times(), before);
}

/// Whether any file of the host crate has `word` in its name or in its text.
fn mentions(project: &Project, word: &str) -> bool {
    project.host_crate().iter().any(|(file, contents)| {
        file.to_str().unwrap().contains(word) || String::from_utf8_lossy(contents).contains(word)
    })
}

#[test]
fn a_removed_kernel_or_crate_leaves_nothing_behind() {
    let project = Project::new();
    project.add_device_crate("surplus", &project.read("kernels/src/lib.rs"));
    project.tool(&["build"]).passes();
    assert!(mentions(&project, "surplus") && mentions(&project, "count_above"));

    project.replace("kernels/src/lib.rs", "count_above", "tally");
    project.replace("Cargo.toml", "\"surplus\", ", "");
    fs::remove_dir_all(project.path("surplus")).unwrap();
    project.tool(&["run"]).passes();
    assert!(mentions(&project, "tally"));
    assert!(!mentions(&project, "surplus") && !mentions(&project, "count_above"));
}

#[test]
fn a_device_crate_may_have_no_kernels() {
    let project = Project::built();
    project.write("kernels/src/lib.rs", "#![no_std]\npub fn plain() {}\n");
    project
        .tool(&["build"])
        .passes_with(&["warning: the device crate `kernels` has no `#[kernel]`"]);
    assert!(project.modules().is_empty());
    project.cargo(&["check", "--package=gpu"]).passes();

    project.write("kernels/src/lib.rs", "");
    project.tool(&["build"]).fails_with(&["device code must be `#![no_std]`"]);
}

#[test]
fn two_kernels_of_one_name_are_both_shown() {
    let project = Project::new();
    let twin = "pub mod twin { #[dcompute::kernel] pub fn saxpy(#[item] x: &mut u8) { *x = 1; } }";
    project.append("kernels/src/lib.rs", twin);
    let words = ["two kernels are called `saxpy`", "lib.rs:8:", "lib.rs:22:", "rename one"];
    project.tool(&["build"]).fails_with(&words);
}

#[test]
fn check_fails_when_it_is_out_of_date_and_writes_nothing() {
    let project = Project::built();
    let fails_with = |words: &[&str]| {
        let before = project.host_crate();
        project.tool(&["build", "--check"]).fails_with(words);
        assert!(project.host_crate() == before);
    };
    project.tool(&["build", "--check"]).passes_with(&["up to date"]);
    project.edit_kernel();
    fails_with(&["out of date", "kernels.saxpy.sm_75.ptx", "run `cargo dcompute build`"]);
    project.edit_kernel();
    project.tool(&["build", "--check"]).passes();
    project.append("gpu/src/lib.rs", "// mine");
    fails_with(&["1 file would change: `src/lib.rs`"]);

    fs::remove_dir_all(project.path("gpu")).unwrap();
    project.tool(&["build", "--check"]).fails_with(&["missing or out of date"]);
    assert!(!project.path("gpu").exists());
}

/// `scripts/test-install` does this with LLVM and rust-src really gone.
#[test]
fn a_clone_runs_with_cargo_alone_whatever_its_line_ends() {
    let project = Project::built();
    project.command("git", &["init", "--quiet"]).passes();
    project.command("git", &["add", "."]).passes();
    let commit = ["-c", "user.name=a", "-c", "user.email=a@b", "commit", "--no-gpg-sign", "-m."];
    project.command("git", &commit).passes();
    project.command("git", &["clone", "--config=core.autocrlf=true", ".", "clone"]).passes();
    assert!(project.read("clone/kernels/src/lib.rs").contains("\r\n"));

    let cargo = |arguments: &[&str]| {
        let mut cargo = project.cargo(arguments);
        cargo.current_dir(project.path("clone")).env("DCOMPUTE_BACKEND", "vulkan").passes()
    };
    assert_eq!(cargo(&["run", "--locked", "--quiet"]), "[12.0, 24.0, 36.0] on vulkan\n");
    let lock = project.read("clone/Cargo.lock");
    assert!(!lock.contains("llvm-sys") && !lock.contains("dcompute-compiler"), "{lock}");
}
