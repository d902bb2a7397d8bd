//! Other releases of Rust, cargo and LLVM. Scripts stand in for those that are not installed.

use crate::project::{Outcome, Project, assert_holds};
use std::path::{Path, PathBuf};
use std::{env, os::unix::fs::symlink, process::Command};

/// A rustc that reports `line` in place of the line of `rustc -vV` with the same label.
fn rustc_that_says(project: &Project, line: &str) -> PathBuf {
    let label = line.split_once(':').unwrap().0;
    project.script("other-rustc", &format!(r#"rustc "$@" | sed 's/^{label}: .*/{line}/'"#))
}

/// The library that `doctor` names.
fn llvm_library(project: &Project) -> PathBuf {
    let report = project.tool(&["doctor"]).passes();
    let line = report.lines().find(|line| line.contains("Found LLVM ")).unwrap();
    line.split('`').nth(1).unwrap().into()
}

/// Puts the project's folder `bin` first on the command's path.
fn with_own_programs<'a>(command: &'a mut Command, project: &Project) -> &'a mut Command {
    let path = format!("{}:{}", project.path("bin").display(), env::var("PATH").unwrap());
    command.env("PATH", path)
}

/// A build by a later rustc, which runs `quirks`, the arms of a shell `case` on its arguments, and
/// otherwise copies the libraries of `sysroot` where it should compile them.
fn later_build(project: &Project, sysroot: &Path, quirks: &str) -> Command {
    let body = format!(
        r#"for argument; do [ "$previous" != --out-dir ] || out=$argument; previous=$argument; done
        case "$*" in
            {quirks}
            -vV) rustc -vV | sed 's/^release: .*/release: 1.999.0/';;
            *-Zforce-unstable-if-unmarked*) cp -n "$SYSROOT"/lib/rustlib/*/lib/*.rlib "$out" || true;;
            *) exec rustc "$@";;
        esac"#
    );
    let _ = std::fs::remove_dir_all(project.path("cache"));
    let mut build = project.tool(&["build"]);
    build.env("RUSTC", project.script("later-rustc", &body)).env("SYSROOT", sysroot);
    build.env("XDG_CACHE_HOME", project.path("cache"));
    build
}

#[test]
fn a_change_inside_rustc_is_an_error_that_names_the_toolchain_key() {
    let project = Project::new();
    let (sysroot, before) = (project.build_and_find_sysroot(), project.host_crate());
    let empty_builtins = "#![feature(compiler_builtins)] #![compiler_builtins] #![no_std]";
    for (quirks, finding) in [
        (
            r#"*self_check.rs*) exec rustc "$@" -Zmir-enable-passes=+JumpThreading;;"#.to_owned(),
            "never copies a barrier, but one barrier became 2",
        ),
        (
            r#"*self_check.rs*) for it; do case $it in *.rs) sed -i 's/{0:?}/{0:x?}/' "$it";; esac; done
                exec rustc "$@";;"#
                .to_owned(),
            "panic messages can be decoded",
        ),
        (
            format!(
                r#"*"--crate-name compiler_builtins"*) echo '{empty_builtins}' | rustc - --crate-type=rlib \
                    --crate-name compiler_builtins --target nvptx64-nvidia-cuda -L "$out" --out-dir "$out";;"#
            ),
            "`compiler_builtins` exports its functions",
        ),
        (r#"*"--crate-name core "*) exec rustc -Zgone;;"#.to_owned(), "cannot compile `core`"),
    ] {
        let words = ["rustc 1.999.0", finding, "`toolchain = \"1.95\"`"];
        later_build(&project, &sysroot, &quirks).fails_with(&words);
        assert!(project.host_crate() == before);
    }
}

#[test]
fn a_rust_that_is_too_old_is_told_so() {
    let project = Project::built();
    let old = rustc_that_says(&project, "release: 1.90.0");
    let words = ["rustc 1.90.0 is too old", "Rust 1.95 or later", "rustup update"];
    project.tool(&["build"]).env("RUSTC", &old).fails_with(&words);
    // The cargo of that release stumbles over a manifest before rustc is asked.
    let cargo = project.script("old-cargo", "echo 'error: failed to parse manifest' >&2; exit 101");
    project.tool(&["build"]).env("RUSTC", &old).env("CARGO", cargo).fails_with(&words);
}

#[test]
fn llvm_is_the_one_that_rustc_runs_on_unless_another_is_named() {
    let project = Project::built();
    let library = llvm_library(&project);
    let home = project.command("rustc", &["--print=sysroot"]).passes();
    let mut loaded = project.command(&format!("{}/bin/rustc", home.trim()), &[]);
    let loaded = loaded.env("LD_TRACE_LOADED_OBJECTS", "1").passes();
    assert_holds(&loaded, &[library.file_name().unwrap().to_str().unwrap()]);

    symlink(&library, project.path("mine.so")).unwrap();
    let with_llvm = |command, file| {
        let mut tool = project.tool(&[command]);
        tool.env("DCOMPUTE_LLVM", file);
        tool
    };
    with_llvm("doctor", "mine.so").passes_with(&["mine.so`"]);
    with_llvm("build", "mine.so").passes_with(&["Generating kernels", "(unchanged)"]);
    with_llvm("build", "Cargo.toml").fails_with(&["Cargo.toml` cannot be loaded", "DCOMPUTE_LLVM"]);
    with_llvm("build", "absent.so").fails_with(&["absent.so` cannot be loaded"]);
}

#[test]
fn a_rustc_whose_llvm_is_nowhere_is_refused_with_what_was_found() {
    let project = Project::built();
    let mut build = project.tool(&["build"]);
    build.env("RUSTC", rustc_that_says(&project, "LLVM version: 99.1.0"));
    build.fails_with(&["no usable library of LLVM 99 or later", "` is LLVM ", "libllvm99"]);
}

#[test]
fn the_toolchain_key_switches_cargo_as_well_as_rustc() {
    let project = Project::new();
    project.append("Cargo.toml", "[workspace.metadata.dcompute]\ntoolchain = \"other\"\n");
    let rustup = format!(
        r#"echo "$*" >>"${{0%/*}}/calls"
        case "$1 $2 $3" in
            "which rustc --toolchain=other") command -v rustc;;
            "run other cargo") shift 3; exec {:?} "$@";;
            *) exit 1;;
        esac"#,
        env!("CARGO")
    );
    project.script("bin/rustup", &rustup);
    with_own_programs(&mut project.tool(&["build"]), &project).passes();
    assert_holds(&project.read("bin/calls"), &["run other cargo build"]);
}

#[test]
fn a_missing_rust_src_is_added_through_rustup_if_the_user_agrees() {
    let project = Project::new();
    let sysroot = project.build_and_find_sysroot();
    let (home, real) =
        (project.path("bare"), project.command("rustc", &["--print=sysroot"]).passes());
    project.write("bare/lib/rustlib/multirust-channel-manifest.toml", "");
    let add = format!(
        r#"[ "$*" = "component add rust-src --toolchain=bare" ] && ln -s "{}/lib/rustlib/src" {:?}"#,
        real.trim(),
        home.join("lib/rustlib/src")
    );
    project.script("bin/rustup", &add);
    let llvm = llvm_library(&project);
    // Only the sysroot matters here, so the build ends at the self-check.
    let quirks = format!("--print=sysroot) echo {home:?};; *self_check.rs*) exit 1;;");
    let answer = |answer: Option<&str>| {
        let tool = later_build(&project, &sysroot, &quirks);
        let mut build = match answer {
            // `script` gives the tool a terminal.
            Some(answer) => project.command(
                "sh",
                &["-c", r#"echo "$1" | script -qec '"$TOOL" build' /dev/null"#, "", answer],
            ),
            None => project.tool(&["build"]),
        };
        build.envs(tool.get_envs().filter_map(|(name, value)| Some((name, value?))));
        build.env("TOOL", tool.get_program()).env("DCOMPUTE_LLVM", &llvm).env_remove("CI");
        with_own_programs(&mut build, &project).fails_with(&[])
    };
    let (question, advice) = ("--toolchain bare`? [Y/n]", "run `rustup component add rust-src`");
    assert_holds(&answer(None), &[advice]);
    assert_holds(&answer(Some("n")), &[question, advice]);
    assert!(!home.join("lib/rustlib/src").exists());
    assert_holds(&answer(Some("y")), &[question, "alloc for devices"]);
}

/// Cargo 1.100 gives each library a folder of its own. Earlier ones have that behind a flag.
#[test]
#[ignore = "it builds all dependencies again"]
fn cargo_may_use_its_new_layout() {
    let project = Project::built();
    let before = project.host_crate();
    let mut build = project.tool(&["build"]);
    build.env("RUSTC_BOOTSTRAP", "1").env("CARGO_UNSTABLE_BUILD_DIR_NEW_LAYOUT", "true");
    build.env("CARGO_TARGET_DIR", project.path("target")).passes();
    assert!(!project.path("target/dcompute/nvptx64-nvidia-cuda/dcompute/deps").exists());
    assert!(project.host_crate() == before);
}

#[test]
#[ignore = "it builds `core` twice"]
fn built_dependencies_outlast_a_sysroot_that_is_built_again_from_another_folder() {
    let project = Project::new();
    let cache = project.path("cache");
    project.tool(&["build"]).env("XDG_CACHE_HOME", &cache).passes();
    std::fs::remove_dir_all(&cache).unwrap();
    project.edit_kernel();
    project
        .tool(&["build"])
        .env("XDG_CACHE_HOME", &cache)
        .current_dir(project.path("app"))
        .passes();
}
