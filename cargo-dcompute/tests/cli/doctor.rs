use crate::project::{Outcome, Project};

#[test]
fn doctor_lists_what_it_finds() {
    let project = Project::new();
    let found = [
        "with LLVM",
        "Found rustc",
        "Found rust-src",
        "Found 1 device crate",
        "Found vulkan: ",
        "Found opencl: ",
    ];
    project.tool(&["doctor"]).passes_with(&found);
    let elsewhere = tempfile::tempdir().unwrap();
    project.tool(&["doctor"]).current_dir(&elsewhere).passes_with(&["with no fault"]);
}

#[test]
fn doctor_gives_every_fault_with_its_remedy() {
    let project = Project::new();
    project.append("Cargo.toml", "[workspace.metadata.dcompute]\ntragets = []\n");
    let bare = r#"[ "$1" = --print=sysroot ] && echo "$PWD/bare" || exec rustc "$@""#;
    let mut doctor = project.tool(&["doctor"]);
    doctor.env("RUSTC", project.script("bare-rustc", bare));
    doctor.env("XDG_CACHE_HOME", project.path("Cargo.toml"));
    doctor.env("VK_DRIVER_FILES", project.path("none.json")).env("DCOMPUTE_BACKEND", "vulkan");
    doctor.fails_with(&[
        "did you mean `targets`?",
        "rustup component add rust-src",
        "set XDG_CACHE_HOME",
        "the vulkan back end is not available",
        "install a",
        "found 4 faults",
    ]);
}
