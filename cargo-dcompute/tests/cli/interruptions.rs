//! The host crate is always the old one or the new one, and the next build works.

use crate::project::{Outcome, Project, TOOL};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::{collections::BTreeMap, path::PathBuf, process::Stdio, time::Duration};

type HostCrate = BTreeMap<PathBuf, Vec<u8>>;

/// The present host crate, and the one after an edit of the kernel.
fn both_versions(project: &Project) -> [HostCrate; 2] {
    let [edited, present] = [(); 2].map(|()| {
        project.edit_kernel();
        project.tool(&["build"]).passes();
        project.host_crate()
    });
    [present, edited]
}

#[track_caller]
fn recovers(project: &Project, [old, new]: &[HostCrate; 2]) {
    let mut found = project.host_crate();
    found.retain(|file, _| !file.starts_with(".dcompute-staging"));
    // `file_systems.rs` shows that a crate works while its manifest points to the staged files.
    let is_switched = project.read("gpu/Cargo.toml").contains(".dcompute-staging/next");
    assert!(is_switched || [old, new].contains(&&found), "the host crate is a mixture");
    project.tool(&["build"]).passes();
    assert!(project.host_crate() == *new);
    assert!(!project.path("gpu/.dcompute-staging").exists());
}

#[test]
fn builds_at_once_take_turns() {
    let project = Project::new();
    let [_, new] = both_versions(&project);
    project.edit_kernel();
    std::fs::remove_dir_all(project.path("gpu")).unwrap();
    let builds = [(); 4].map(|()| project.tool(&["build", "-q"]).spawn().unwrap());
    assert_eq!(builds.map(|mut build| build.wait().unwrap().success()), [true; 4]);
    assert!(project.host_crate() == new);
}

#[test]
fn a_build_may_be_killed_at_any_time() {
    let project = Project::new();
    let mut versions = both_versions(&project);
    // Ever later, until a build ends by itself.
    for delay in std::iter::successors(Some(Duration::from_millis(10)), |it| Some(*it * 3 / 2)) {
        project.edit_kernel();
        let mut build = project.tool(&["build"]);
        let mut build = build.process_group(0).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(delay);
        let group = format!("-{}", build.id());
        project.command("bash", &["-c", "kill -KILL -- $0 || true", &group]).passes();
        let status = build.wait().unwrap();
        recovers(&project, &versions);
        versions.reverse();
        if status.signal().is_none() {
            assert!(status.success());
            break;
        }
    }
}

/// Past a limit on the size of files, a write fails as on a full disk, or else kills the writer.
#[test]
fn a_build_recovers_from_a_write_that_failed_or_was_fatal() {
    let project = Project::new();
    let mut versions = both_versions(&project);
    let limited = |signal_handling: &str| {
        let script = format!("{signal_handling} ulimit -S -c 0 -f 1; exec \"$0\" build");
        let mut build = project.command("bash", &["-c", &script, TOOL]);
        // Only the tool is limited: cargo writes to files that are not this test's.
        for name in ["cargo", "rustc"] {
            let unlimited = format!("ulimit -S -f unlimited; exec {name} \"$@\"");
            build.env(name.to_uppercase(), project.script(name, &unlimited));
        }
        build
    };
    // After `--check`, the host crate is all that remains to be written. After a `check`
    // for other targets, the cache too.
    for (earlier, file) in
        [(&["build", "--check"][..], "host crate"), (&["check", "--target=nvptx64"], "modules/")]
    {
        for is_fatal in [false, true] {
            project.edit_kernel();
            project.tool(earlier).output().unwrap();
            match is_fatal {
                true => assert!(limited("").output().unwrap().status.signal().is_some()),
                false => {
                    _ = limited("trap '' XFSZ;").fails_with(&["cannot write", file, "too large"])
                }
            }
            recovers(&project, &versions);
            versions.reverse();
        }
    }
}
