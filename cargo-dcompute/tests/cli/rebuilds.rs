//! What a change makes the tool build again.

use crate::project::{Outcome, Project, TOOL, statuses};
use std::{fs, process::Command};

const KERNEL: &str = r#"#![no_std]
#[dcompute::kernel]
pub fn fill(#[item] x: &mut [u32; 4]) {
    *x = [sizes::SIZE, include!("number"), cfg!(feature = "big").into(), cfg!(later).into()];
}"#;

/// Removes all that was made of the device crates. What does not change here is spared, for time.
fn forget(project: &Project) {
    fs::remove_dir_all(project.path("gpu")).unwrap();
    fs::remove_dir_all(project.targets().join("dcompute/modules")).unwrap();
    let records = project.targets().join("dcompute/nvptx64-nvidia-cuda/dcompute/.fingerprint");
    for record in records.read_dir().unwrap().map(Result::unwrap) {
        let name = record.file_name().into_string().unwrap();
        if name.starts_with("kernels-") || name.starts_with("sizes-") {
            fs::remove_dir_all(record.path()).unwrap();
        }
    }
}

#[test]
#[ignore = "it builds eleven times, with two sysroots"]
fn after_each_change_the_rebuild_equals_a_clean_build() {
    let project = Project::new();
    project.write("sizes/Cargo.toml", "[package]\nname = \"sizes\"\nedition = \"2024\"\n");
    project.write("sizes/src/lib.rs", "#![no_std]\npub const SIZE: u32 = 100;");
    project.append("kernels/Cargo.toml", "sizes.path = \"../sizes\"\n[features]\nbig = []\n");
    project.write("kernels/src/lib.rs", KERNEL);
    project.write("kernels/src/number", "200");
    let sysroot = project.build_and_find_sysroot();
    let mut build = project.tool(&["build"]);
    let changes_modules = |build: &mut Command| {
        let before = project.modules();
        build.passes();
        assert!(project.modules() != before, "{build:?}");
        let rebuilt = project.host_crate();
        forget(&project);
        build.passes_with(&["Compiling sizes", "Compiling kernels", "Generating kernels"]);
        assert!(project.host_crate() == rebuilt, "{build:?}");
    };
    project.replace("sizes/src/lib.rs", "100", "101");
    changes_modules(&mut build);
    project.write("kernels/src/number", "201");
    changes_modules(&mut build);
    changes_modules(build.arg("--features=big"));
    changes_modules(build.arg("--target=nvptx64:sm_90"));

    // It stands for a later release, and copies the sysroot's libraries where it should compile them.
    let later = r#"case "$*" in
        *"--crate-name core "* | *"--crate-name compiler_builtins "* | *"--crate-name alloc "*)
            while [ "$1" != --out-dir ]; do shift; done
            exec cp "$SYSROOT"/lib/rustlib/*/lib/*.rlib "$2";;
        -vV) rustc -vV | sed 's/^commit-date: .*/commit-date: 2099-01-01/';;
        *"--crate-name kernels"*) exec rustc "$@" --cfg later;;
        *) exec rustc "$@";;
    esac"#;
    build.env("RUSTC", project.script("later-rustc", later)).env("SYSROOT", sysroot);
    changes_modules(build.env("XDG_CACHE_HOME", project.path("cache")));
}

#[test]
fn another_version_of_the_tool_trusts_nothing_of_this_one() {
    let project = Project::built();
    let clean = project.host_crate();
    let runtime = concat!("dcompute-runtime = { version = \"", env!("CARGO_PKG_VERSION"));
    project.replace("gpu/Cargo.toml", runtime, "dcompute-runtime = { version = \"0.0.1");
    project.write("gpu/modules/kernels.saxpy.sm_75.ptx", "// what an older one wrote");
    // Not `fs::copy`: a child that another test starts meanwhile would keep the file busy.
    project.command("cp", &[TOOL, "other"]).passes();
    let printed =
        project.command(project.path("other").to_str().unwrap(), &["build", "-v"]).passes();
    assert_eq!(statuses(&printed, "Lowering").len(), 2, "{printed}");
    assert!(project.host_crate() == clean);
}

#[test]
fn an_edit_compiles_only_the_kernel_that_it_changes() {
    let project = Project::built();
    let lowered = || statuses(&project.tool(&["build", "-v"]).passes(), "Lowering").join(" ");
    project.edit_kernel();
    assert_eq!(lowered(), "kernels::saxpy");
    project.append("kernels/src/lib.rs", "// A remark.\n");
    assert_eq!(lowered(), "");
}

#[test]
#[ignore = "it builds 50 crates"]
fn among_50_device_crates_editing_one_rebuilds_one() {
    let project = Project::new();
    let source = "#![no_std]\n#[dcompute::kernel]\npub fn fill(#[item] x: &mut u32) { *x = 100; }";
    (1..50).for_each(|number| project.add_device_crate(&format!("part{number}"), source));
    let mut build = project.tool(&["build", "--target=nvptx64"]);
    assert_eq!(statuses(&build.passes(), "Generating").len(), 50);

    let before = project.host_crate();
    project.replace("part17/src/lib.rs", "100", "101");
    let printed = build.passes();
    assert_eq!(statuses(&printed, "Compiling"), ["part17"]);
    assert_eq!(statuses(&printed, "Generating"), ["part17"]);
    let changed = project.host_crate().into_iter().filter(|(file, new)| before[file] != *new);
    let changed = Vec::from_iter(changed.map(|(file, _)| file.display().to_string()));
    let ends = ["checksums", "fill.sm_75.ptx", "sources"];
    assert_eq!(changed, ends.map(|end| format!("modules/part17.{end}")));
}

/// `scripts/test-install` tries sccache itself.
#[test]
fn a_rustc_wrapper_gets_calls_that_sccache_can_cache() {
    let project = Project::built();
    let before = project.host_crate();
    forget(&project);
    let wrapper = project.script("wrapper", r#"echo "$@" >>"${0%/*}/calls"; exec "$@""#);
    project.tool(&["build"]).env("RUSTC_WRAPPER", wrapper).passes();
    let calls = project.read("calls");
    assert!(calls.contains("--crate-name kernels") && !calls.contains("--sysroot"), "{calls}");
    assert!(project.host_crate() == before);
}
