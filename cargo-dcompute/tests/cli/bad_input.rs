//! Each fault is named with its remedy, and leaves the last host crate whole.

use crate::project::{Outcome, Project};
use std::process::Command;

#[track_caller]
fn refused(words: &[&str], spoil: impl FnOnce(&Project, &mut Command)) {
    let project = Project::built();
    let (before, mut build) = (project.host_crate(), project.tool(&["build"]));
    spoil(&project, &mut build);
    build.fails_with(words);
    assert!(project.host_crate() == before, "the host crate has changed");
}

#[test]
fn a_workspace_with_no_device_crate_is_refused() {
    refused(&["has no device crate", "[package.metadata.dcompute]"], |project, _| {
        project.replace("kernels/Cargo.toml", "[package.metadata.dcompute]", "");
    });
}

#[test]
fn missing_rust_src() {
    refused(&["source of Rust's `core`", "rustup component add rust-src"], |project, build| {
        let body = r#"[ "$1" = --print=sysroot ] && echo "$PWD/bare" || exec rustc "$@""#;
        build.env("RUSTC", project.script("bare-rustc", body));
        build.env("XDG_CACHE_HOME", project.path("cache"));
    });
}

#[test]
fn an_unknown_target_is_refused_with_the_known_ones() {
    let words = ["metal", "nvptx64", "spirv-vulkan"];
    refused(&words, |_, build| _ = build.arg("--target=metal"));
    refused(&words, |project, _| {
        project.append("Cargo.toml", "[workspace.metadata.dcompute]\ntargets = [\"metal\"]\n");
    });
    refused(&["sm_10", "sm_75"], |_, build| _ = build.arg("--target=nvptx64:sm_10"));
}

#[test]
fn a_misspelt_key_is_refused_with_the_right_spelling() {
    refused(&["unknown key `tragets`", "did you mean `targets`?"], |project, _| {
        project.append("Cargo.toml", "[workspace.metadata.dcompute]\ntragets = []\n");
    });
}

#[test]
fn a_host_crate_that_nothing_could_depend_on() {
    for name in ["größe", "gpu.", ""] {
        refused(&["does not end in a crate's name", "ASCII"], |project, _| {
            let table = format!("[workspace.metadata.dcompute]\nhost-crate = {name:?}\n");
            project.append("Cargo.toml", &table);
        });
    }
}

#[test]
fn an_error_of_rustc_passes_through() {
    refused(&["error[E0308]: mismatched types", "kernels/src/lib.rs:9:"], |project, _| {
        project.replace("kernels/src/lib.rs", "*y += a * x;", "*y = true;");
    });
}

/// Stable Rust leads to no such IR, so a rustc that allows one feature stands in for a later one.
#[test]
fn ir_that_a_target_cannot_take() {
    let kernel = r#"#![no_std]
        #![feature(link_llvm_intrinsics)]
        unsafe extern "C" {
            #[link_name = "llvm.readcyclecounter"]
            safe fn cycles() -> u64;
        }
        #[dcompute::kernel]
        pub fn clock(#[item] time: &mut u64) { *time = cycles(); }"#;
    for target in ["nvptx64", "spirv-vulkan"] {
        let words = ["`clock`", target, "llvm.readcyclecounter", "is not supported", "help:"];
        refused(&words, |project, build| {
            let body = r#"case "$*" in
                *"--crate-name kernels"*) exec rustc "$@" -Zallow-features=link_llvm_intrinsics;;
                *) exec rustc "$@";;
            esac"#;
            build.env("RUSTC", project.script("later-rustc", body)).args(["--target", target]);
            project.write("kernels/src/lib.rs", kernel);
        });
    }
}

#[test]
fn a_forced_back_end_that_is_absent() {
    let project = Project::built();
    let without_vulkan = |arguments: &[&str], backend| {
        let mut command = project.tool(arguments);
        command.env("VK_DRIVER_FILES", project.path("none.json")).env("DCOMPUTE_BACKEND", backend);
        command
    };
    let words = ["vulkan", "install a"];
    without_vulkan(&["run"], "vulkan").fails_with(&words);
    without_vulkan(&["test", "--backend=vulkan"], "").fails_with(&words);
    without_vulkan(&["run"], "metal").fails_with(&["metal", "cuda"]);
    let report = without_vulkan(&["test"], "").passes();
    assert!(report.contains("warning: skipped vulkan"), "{report}");
}

#[test]
fn a_failed_test_fails_the_command() {
    let project = Project::new();
    project.replace("app/src/main.rs", "[900]", "[901]");
    project.tool(&["test"]).fails_with(&["tests failed on cpu"]);
}
