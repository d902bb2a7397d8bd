//! The host crate stays usable, however a build ends and whatever the file system can do.

use crate::project::{Outcome, Project, TOOL};
use std::{fs, process::Command};

const RESULT: &str = "[12.0, 24.0, 36.0] on vulkan\n";

/// The tool under strace, which tampers with its system calls as `injection` says.
fn tampered(project: &Project, injection: &str, arguments: &[&str]) -> Command {
    let options =
        ["-o", "calls", "-e", "trace=/rename|unlink|truncate|link|flock", "-e", injection];
    let mut command = project.command("strace", &options);
    command.arg(TOOL).args(arguments);
    command
}

fn plain_run(project: &Project) -> String {
    project.cargo(&["run", "-q"]).env("DCOMPUTE_BACKEND", "vulkan").passes()
}

#[test]
fn a_build_needs_only_to_rename_single_files() {
    let project = Project::built();
    project.edit_kernel();
    // As on FAT, and on NFS with no lock daemon.
    tampered(&project, "inject=link,linkat,flock:error=ENOLCK", &["build"]).passes();
    let calls = project.read("calls");
    let renames = Vec::from_iter(calls.lines().filter(|call| call.starts_with("rename")));
    assert!(!renames.is_empty() && !calls.contains("RENAME_"), "{calls}");
    for call in renames {
        assert!(project.path(call.split('"').nth(3).unwrap()).is_file(), "{call}");
    }
    project.tool(&["build", "--check"]).passes();
}

#[test]
#[ignore = "it builds and runs a project for each step"]
fn a_build_that_is_killed_at_any_step_leaves_a_crate_that_runs() {
    let project = Project::new();
    // Both crates fit the sources, so plain cargo takes either.
    let mut versions = ["spirv-vulkan:1.2", "spirv-vulkan:1.3"].map(|target| {
        let build = ["build", "--target", target];
        project.tool(&build).passes();
        (build, project.host_crate())
    });
    for calls in ["/^rename", "ftruncate"] {
        for step in 1.. {
            let (build, finished) = &versions[0];
            let injection = format!("inject={calls}:signal=KILL:when={step}");
            let was_killed =
                !tampered(&project, &injection, build).output().unwrap().status.success();
            if was_killed {
                assert_eq!(plain_run(&project), RESULT, "{injection}");
                project.tool(build).passes();
            }
            assert!(project.host_crate() == *finished, "{injection}");
            versions.reverse();
            if !was_killed {
                assert!(step > 1, "it was never killed");
                break;
            }
        }
    }
}

#[test]
fn a_crate_that_is_half_installed_still_refuses_stale_modules() {
    let project = Project::built();
    project.edit_kernel();
    tampered(&project, "inject=/^rename:signal=KILL:when=2", &["build"]).output().unwrap();
    assert!(project.read("gpu/Cargo.toml").contains(".dcompute-staging"));
    project.tool(&["build", "--check"]).fails_with(&["out of date"]);
    project.edit_kernel();
    project.cargo(&["check"]).fails_with(&["lib.rs` has changed"]);
}

#[test]
fn a_build_that_fails_while_cargo_cannot_load_the_crate_keeps_it() {
    let project = Project::new();
    project.append("kernels/Cargo.toml", "[features]\ndefault = [\"old\"]\nold = []\n");
    project.tool(&["build"]).passes();
    let before = project.host_crate();

    fs::rename(project.path("kernels"), project.path("shaders")).unwrap();
    project.tool(&["build"]).fails_with(&["kernels"]);
    fs::rename(project.path("shaders"), project.path("kernels")).unwrap();
    assert!(project.host_crate() == before);

    project.replace("kernels/Cargo.toml", "old", "new");
    project.replace("kernels/src/lib.rs", "a * x;", "true;");
    project.tool(&["build"]).fails_with(&["the device code did not compile"]);
    assert!(project.host_crate() == before);

    // The next command mends what a killed one has left.
    let killer =
        project.script("killer", r#"[ "$1" != build ] || kill -KILL $PPID; exec cargo "$@""#);
    assert!(!project.tool(&["build"]).env("CARGO", killer).output().unwrap().status.success());
    project.tool(&["check"]).fails_with(&["the device code did not compile"]);
    assert!(project.host_crate() == before);
}

#[test]
fn files_that_a_desktop_leaves_do_not_stop_a_build() {
    let project = Project::built();
    project.write("gpu/modules/.DS_Store", "");
    project.tool(&["build", "--check"]).passes();
}
