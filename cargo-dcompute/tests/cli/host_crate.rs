use crate::project::{Outcome, Project};
use std::fs;

#[test]
fn situation_10_stale_modules_never_run() {
    let project = Project::built();
    project.cargo(&["build"]).passes();
    project.replace("kernels/src/lib.rs", "*y += a * x", "*y -= a * x");
    project.cargo(&["build"]).fails_with(&["lib.rs", "run `cargo dcompute build`"]);
    let printed = project.tool(&["run", "-q"]).env("DCOMPUTE_BACKEND", "vulkan").passes();
    assert_eq!(printed, "[8.0, 16.0, 24.0] on vulkan\n");
}

#[test]
fn situation_14_a_clone_without_the_host_crate_builds() {
    let project = Project::built();
    let before = project.host_crate();
    fs::remove_dir_all(project.path("gpu")).unwrap();
    project.tool(&["build", "--locked"]).passes();
    assert!(project.host_crate() == before);
}

#[test]
fn situation_15_files_of_the_user_are_never_overwritten() {
    let project = Project::built();
    let refuses = || {
        let before = project.host_crate();
        project.tool(&["build"]).fails_with(&["holds files that cargo-dcompute did not write"]);
        assert!(project.host_crate() == before);
    };
    project.write("gpu/src/mine.rs", "// mine");
    project.replace("kernels/src/lib.rs", "*y += a * x", "*y -= a * x");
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
        let files = project.host_crate().into_keys();
        Vec::from_iter(files.map(|file| file.metadata().unwrap().modified().unwrap()))
    };
    let before = times();
    assert!(project.tool(&["build"]).passes().contains("(unchanged)"));
    assert_eq!(times(), before);
}

#[test]
fn a_removed_kernel_leaves_nothing_behind() {
    let project = Project::built();
    project.replace("kernels/src/lib.rs", "count_above", "tally");
    project.tool(&["build"]).passes();
    let everything =
        format!("{:?}", project.host_crate().keys()) + &project.read("gpu/modules/kernels.json");
    assert!(everything.contains("tally") && !everything.contains("count_above"), "{everything}");
}

#[test]
fn files_saved_on_windows_give_the_same_modules() {
    let project = Project::built();
    let modules = || {
        let mut files = project.host_crate();
        files.retain(|file, _| file.extension().is_some_and(|end| end == "ptx" || end == "spv"));
        files
    };
    let before = modules();
    for file in ["Cargo.toml", "kernels/Cargo.toml", "kernels/src/lib.rs"] {
        project.write(file, format!("\u{feff}{}", project.read(file).replace('\n', "\r\n")));
    }
    project.tool(&["build"]).passes();
    assert!(before.len() == 4 && modules() == before);
}
