use crate::project::{Outcome, Project, files_in};
use dcompute_manifest::{Manifest, Module};
use std::{fs, path::PathBuf};

const TESTS: &str = r#"#![no_std]
use core::hint::black_box;
use dcompute::prelude::*;

#[dcompute::test(block = [4, 2])]
fn unequal() {
    assert_eq!(black_box(global_index() / 7), 0, "in {:?}", Some("a row"));
}

mod private {
    #[dcompute::test]
    fn r#match() {
        dcompute::println!("said by {}", 1);
    }

    #[ignore = "a \"slow\" one"]
    #[dcompute::test]
    fn endless() {
        while core::hint::black_box(true) {
            dcompute::fence_device();
        }
    }

    pub mod größe {
        #[dcompute::test]
        fn r#match() {}
    }
}

#[dcompute::test]
#[should_panic]
fn calm() {}

#[dcompute::test]
#[should_panic(expected = "other")]
fn wrong_message() {
    panic!("this");
}

#[kernel]
pub fn increment(#[item] value: &mut u8) {
    *value += 1;
}
"#;

const APP: &str = r#"
fn main() -> gpu::runtime::Result<()> {
    let device = gpu::runtime::Device::best()?;
    let mut values = device.upload(&[255])?;
    gpu::Kernels::load(&device)?.increment(1, &mut values)?;
    values.to_vec().map(|values| println!("{values:?}"))
}

#[test]
fn ordinary() {
    main().unwrap();
}

#[test]
#[ignore]
fn sleepy() {
    std::thread::sleep(std::time::Duration::MAX);
}
"#;

fn project() -> Project {
    let project = Project::new();
    project.write("kernels/src/lib.rs", TESTS);
    project.write("app/src/main.rs", APP);
    project
}

#[test]
fn each_verdict_is_reported_as_libtest_does_on_each_back_end() {
    let project = project();
    let report = project
        .tool(&["test", "--backend=vulkan", "--backend=cpu"])
        .fails_with(&["tests failed on vulkan, cpu"]);
    for words in [
        "test kernels::unequal ... FAILED",
        "thread [3, 1, 0] of kernel `unequal` panicked at kernels/src/lib.rs:7:5: \
         assertion `left == right` failed: in Some(\"a row\")\n  left: 1\n right: 0",
        "test kernels::private::r#match ... ok",
        "test kernels::private::größe::r#match ... ok",
        "test kernels::private::endless ... ignored, a \"slow\" one",
        "the test did not panic as expected",
        "the message was expected to hold \"other\"",
        "2 passed; 3 failed; 1 ignored",
        "test ordinary ... ok",
    ] {
        assert_eq!(report.matches(words).count(), 2, "`{words}` in:\n{report}");
    }
    assert!(!report.contains("said by"), "{report}");
    let report = project.tool(&["test", "private", "--", "--show-output"]).passes();
    assert!(report.contains("said by 1\n") && report.contains("3 filtered out"), "{report}");
    assert!(!format!("{:?}", project.host_crate().keys()).contains("unequal"));
    project.cargo(&["test", "--workspace", "--all-targets"]).passes();
}

#[test]
fn a_test_that_hangs_is_ended_and_fails() {
    let project = project();
    let words = [
        "kernels::private::endless ... FAILED",
        "the test ran past the time limit of 1 s",
        "error: a test ran past",
    ];
    project.tool(&["test", "--timeout=1", "--", "--ignored"]).fails_with(&words);
}

#[test]
fn a_test_that_would_go_unfound_is_an_error() {
    let project = Project::new();
    project.append(
        "kernels/src/lib.rs",
        "#[cfg(test)]\nmod tests {\n#[dcompute::test]\nfn lost() {}\n}\n",
    );
    project.tool(&["test"]).fails_with(&["would never run", "fn lost()"]);
}

#[test]
fn only_a_debug_build_checks_for_overflow() {
    let project = project();
    for backend in ["vulkan", "cpu"] {
        let run = |arguments: &[&str]| {
            let mut command = project.tool(arguments);
            command.env("DCOMPUTE_BACKEND", backend);
            command
        };
        run(&["run", "--debug"])
            .fails_with(&["kernels/src/lib.rs:42:5: attempt to add with overflow"]);
        assert_eq!(run(&["run", "--quiet"]).passes(), "[0]\n");
    }
}

#[test]
fn an_archive_runs_with_the_project_and_the_toolchain_gone() {
    let (project, elsewhere) = (project(), tempfile::tempdir().unwrap());
    let archive = elsewhere.path().join("my tests.tar");
    project.tool(&["test", "--archive"]).arg(&archive).passes();
    project
        .tool(&["test", "--archive=missing/tests.tar"])
        .fails_with(&["cannot write `missing/tests.tar`"]);
    drop(project);
    let command = |program: &str, arguments: &[&str]| {
        let mut command = std::process::Command::new(program);
        command
            .args(arguments)
            .current_dir(&elsewhere)
            .env("PATH", "/usr/bin:/bin")
            .env_remove("DCOMPUTE_BACKEND");
        command
    };
    command("tar", &["-xf", "my tests.tar"]).passes();
    let run = |arguments| command("dcompute-tests/run", arguments);
    let report = run(&["match", "ordinary"]).passes();
    assert!(
        report.contains("vulkan, cpu\n") && report.contains("test ordinary ... ok"),
        "{report}"
    );
    assert!(
        report.contains("skipped cuda: NVIDIA") || report.contains("Passed on cuda"),
        "{report}"
    );
    assert!(report.contains("skipped opencl: no device crate has a target"), "{report}");
    run(&["unequal"])
        .env("DCOMPUTE_BACKEND", "cpu")
        .fails_with(&["left: 1", "tests failed on cpu"]);
    run(&[]).env("DCOMPUTE_BACKEND", "metal").fails_with(&["unknown back end `metal`"]);
}

#[test]
#[ignore = "it builds the runtime again, for OpenCL"]
fn a_back_end_with_no_modules_is_skipped_unless_it_is_asked_for() {
    let project = Project::new();
    let report =
        project.tool(&["test", "--target=spirv-opencl"]).env("DCOMPUTE_BACKEND", "").passes();
    for words in ["Passed on opencl, cpu", "skipped vulkan: no device crate has a target for it"] {
        assert!(report.contains(words), "`{words}` is not in:\n{report}");
    }
    let words = ["add `spirv-opencl` to `targets`", "tests failed on opencl"];
    project.tool(&["test", "--backend=opencl"]).fails_with(&words);
}

const UNWRAPS: &str = r#"#![no_std]
fn halved<E>(value: usize, fault: E) -> Result<usize, E> {
    if value % 2 == 0 { Ok(value / 2) } else { Err(fault) }
}

fn checked(value: usize) -> Result<usize, &'static str> {
    if value % 2 == 0 { Ok(value / 2) } else { Err("odd") }
}

#[dcompute::test]
fn passes() {
    let zero = dcompute::block_index();
    assert_eq!(halved(zero, Some(zero)).unwrap(), 0);
}

#[dcompute::test]
#[should_panic(expected = "value: \"odd\"")]
fn unwraps_text() {
    checked(dcompute::block_index() + 1).unwrap();
}

#[dcompute::test]
#[should_panic(expected = "[  1]")]
fn keeps_widths() {
    panic!("[{:3}]", dcompute::block_index() + 1);
}
"#;

/// A driver can take minutes over the code that formats a message, so a test runs without that code
/// unless its panic's message proves incomplete.
#[test]
fn a_test_runs_without_formatting_code_until_it_needs_it() {
    let project = Project::new();
    project.write("kernels/src/lib.rs", UNWRAPS);
    project.write("app/src/main.rs", "fn main() {}");
    project.tool(&["test", "--backend=vulkan"]).passes_with(&["3 passed"]);

    let files = files_in(&project.targets().join("dcompute/tests"));
    let read = |file: &PathBuf| serde_json::from_slice::<Manifest>(&fs::read(file).unwrap());
    let manifests = files.iter().filter(|file| file.ends_with("kernels.json"));
    let (file, manifest) = (manifests.map(|file| (file, read(file).unwrap())))
        .find(|(_, manifest)| manifest.kernels.iter().any(|it| it.name == "unwraps_text"))
        .unwrap();
    let size = |module: &Module| fs::metadata(file.with_file_name(&module.file)).unwrap().len();
    let sizes = Vec::from_iter(manifest.kernels.iter().map(|kernel| size(&kernel.modules[1])));
    let (first_runs, second_runs) = sizes.split_at(3);
    assert!(first_runs.iter().all(|&size| size < 10_000), "{sizes:?}");
    assert!(second_runs.len() == 3 && second_runs.iter().all(|&size| size > 50_000), "{sizes:?}");
}
