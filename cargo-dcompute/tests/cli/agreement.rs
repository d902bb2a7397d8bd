//! The CPU runs the host's build of a kernel, and a GPU the device's. They must be one program.

use crate::project::{Outcome, Project, assert_holds};
use std::fs::File;
use std::process::Command;
use std::time::{Duration, SystemTime};

const KERNEL: &str = r#"#![no_std]
#[dcompute::kernel]
pub fn probe(#[item] out: &mut [u32; 6]) {
    let mode = option_env!("MODE").map_or(0, |mode| mode.len() as u32);
    *out = [1, shapes::size(), include_bytes!("table")[0].into(), mode, cfg!(feature = "own").into(), shapes::BUILT];
}"#;

const APPLICATION: &str = r#"use gpu::runtime::{Backend, Device, Result};
fn main() -> Result<()> {
    for backend in [Backend::Cpu, Backend::Vulkan] {
        let device = Device::new(backend)?;
        let mut out = device.zeros(1)?;
        gpu::Kernels::load(&device)?.probe(1, &mut out)?;
        println!("{:?}", out.to_vec().map(|out| out[0]).map_err(|error| error.to_string().contains("overflow")));
    }
    Ok(())
}"#;

const LIBRARY: &str = r#"#![cfg_attr(not(feature = "hosted"), no_std)]
pub const BUILT: u32 = include!(concat!(env!("OUT_DIR"), "/built"));
pub fn size() -> u32 { if cfg!(feature = "big") { 200 } else { 100 } }
#[cfg(feature = "shown")]
pub fn name() -> &'static str { "square" }
"#;

const SCRIPT: &str = r#"fn main() {
    println!("cargo::rerun-if-changed=setting");
    std::fs::copy("setting", std::env::var("OUT_DIR").unwrap() + "/built").unwrap();
}"#;

/// A workspace whose kernel shows each input of its build.
struct Workspace {
    project: Project,
    /// What the kernel should write.
    expected: [u32; 6],
    /// The folder of the library `shapes`.
    library: &'static str,
}

impl Workspace {
    fn new() -> Self {
        let project = Project::new();
        let features = "[features]\nbig = []\nshown = []\nhosted = []\n";
        project.write(
            "shapes/Cargo.toml",
            format!("[package]\nname = \"shapes\"\nedition = \"2024\"\n{features}"),
        );
        project.write("shapes/src/lib.rs", LIBRARY);
        project.write("shapes/build.rs", SCRIPT);
        project.write("shapes/setting", "5");
        project.append("Cargo.toml", "[workspace.dependencies]\nshapes.path = \"shapes\"\n");
        project
            .append("Cargo.toml", "[workspace.metadata.dcompute]\ntargets = [\"spirv-vulkan\"]\n");
        project.append(
            "kernels/Cargo.toml",
            "shapes.workspace = true\n[features]\nown = []\nlarge = [\"shapes/big\"]\n",
        );
        project.write("kernels/src/lib.rs", KERNEL);
        project.write("kernels/src/table", [7]);
        project.append(
            "app/Cargo.toml",
            "shapes = { workspace = true, features = [] }\n[features]\nown = [\"kernels/own\"]\n",
        );
        project.write("app/src/main.rs", APPLICATION);
        let workspace = Self { project, expected: [1, 100, 7, 0, 0, 5], library: "shapes" };
        workspace.tool(&["build"]).passes();
        workspace
    }

    fn with_mode(&self, mut command: Command) -> Command {
        command
            .envs((self.expected[3] > 0).then(|| ("MODE", "m".repeat(self.expected[3] as usize))));
        command
    }

    fn tool(&self, arguments: &[&str]) -> Command {
        self.with_mode(self.project.tool(arguments))
    }

    fn cargo(&self, arguments: &[&str]) -> Command {
        self.with_mode(self.project.cargo(arguments))
    }

    /// What the application prints if both back ends give the expected numbers.
    fn right(&self) -> String {
        format!("Ok({:?})\n", self.expected).repeat(2)
    }

    /// Makes the edit of the given kind, and says what plain cargo should name when it refuses.
    fn edit(&mut self, kind: usize) -> Option<&'static str> {
        let Self { project, expected, library } = self;
        let toggle = |file: &str, off: &str, on: &str| {
            let is_on = project.read(file).contains(on);
            project.replace(file, if is_on { on } else { off }, if is_on { off } else { on });
            !is_on
        };
        let backdate = |file: &str| {
            let time = SystemTime::now() - Duration::from_secs(86400);
            File::options()
                .append(true)
                .open(project.path(file))
                .unwrap()
                .set_modified(time)
                .unwrap();
        };
        match kind {
            0 | 1 => {
                expected[0] += 1;
                project.replace(
                    "kernels/src/lib.rs",
                    &format!("[{}, ", expected[0] - 1),
                    &format!("[{}, ", expected[0]),
                );
                // Cargo itself then builds nothing anew, and so keeps the old program on both sides.
                (kind == 1).then(|| backdate("kernels/src/lib.rs"));
                (kind == 0).then_some("lib.rs")
            }
            2 => {
                expected[2] += 1;
                project.write("kernels/src/table", [expected[2] as u8]);
                Some("table")
            }
            3 => {
                expected[3] = (expected[3] + 1) % 3;
                Some("`MODE`")
            }
            4 | 5 => {
                expected[5] += 1;
                project.write(&format!("{library}/setting"), expected[5].to_string());
                (kind == 5).then(|| backdate(&format!("{library}/setting")));
                (kind == 4).then_some("setting")
            }
            6 => {
                let is_on = toggle("app/Cargo.toml", "features = []", "features = [\"big\"]");
                expected[1] = if is_on { expected[1] + 100 } else { expected[1] - 100 };
                is_on.then_some("the feature `big` of `shapes`")
            }
            7 => {
                expected[4] = toggle(
                    "app/Cargo.toml",
                    "\"../kernels\" }",
                    "\"../kernels\", features = ['own'] }",
                )
                .into();
                (expected[4] == 1).then_some("the feature `own` of `kernels`")
            }
            _ => {
                // The library is replaced by a copy with other contents, and the same times.
                let other = if *library == "shapes" { "forms" } else { "shapes" };
                std::fs::rename(project.path(library), project.path(other)).unwrap();
                project.replace("Cargo.toml", &format!("= {library:?}"), &format!("= {other:?}"));
                expected[5] += 1;
                project.write(&format!("{other}/setting"), expected[5].to_string());
                *library = other;
                Some("")
            }
        }
    }

    /// After an edit, plain cargo refuses or gives one answer. After a build, it gives the right one.
    fn edit_and_check(&mut self, kind: usize) {
        match self.edit(kind) {
            Some(cause) => _ = self.cargo(&["run", "-q"]).fails_with(&[cause]),
            None => {
                let printed =
                    String::from_utf8(self.cargo(&["run", "-q"]).output().unwrap().stdout).unwrap();
                let (on_cpu, on_vulkan) = printed.split_at(printed.len() / 2);
                assert_eq!(on_cpu, on_vulkan, "edit {kind}");
            }
        }
        self.tool(&["build"]).passes();
        assert_eq!(self.cargo(&["run", "-q", "--locked"]).passes(), self.right(), "edit {kind}");
    }
}

const KINDS_OF_EDIT: usize = 9;

#[test]
fn each_kind_of_edit_is_refused_or_reaches_both_sides() {
    let mut workspace = Workspace::new();
    (0..KINDS_OF_EDIT).for_each(|kind| workspace.edit_and_check(kind));
}

#[test]
#[ignore = "it takes minutes"]
fn random_edits_are_refused_or_reach_both_sides() {
    let (mut workspace, mut random) = (Workspace::new(), fastrand::Rng::with_seed(11));
    (0..30).for_each(|_| workspace.edit_and_check(random.usize(..KINDS_OF_EDIT)));
}

#[test]
fn features_from_the_command_line_reach_both_sides_or_are_refused() {
    let mut workspace = Workspace::new();
    workspace
        .cargo(&["check", "-F", "app/own"])
        .fails_with(&["the feature `own` of `kernels` is on"]);
    workspace
        .cargo(&["check", "-F", "kernels/large"])
        .fails_with(&["the feature `big` of `shapes` is on"]);
    workspace
        .cargo(&["build", "-F", "shapes/big"])
        .fails_with(&["the feature `big` of `shapes` is on"]);

    workspace.project.append("app/src/main.rs", "const _: () = assert!(cfg!(feature = \"own\"));");
    workspace.expected = [1, 200, 7, 0, 1, 5];
    let mut run = workspace.tool(&["run", "-q", "-p", "app", "-F", "own,shapes/big"]);
    assert_eq!(run.passes(), workspace.right());
    // The host crate keeps them on, until a build without them.
    workspace.project.write("app/src/main.rs", APPLICATION);
    assert_eq!(workspace.cargo(&["run", "-q", "-p", "app"]).passes(), workspace.right());
    workspace.expected = [1, 100, 7, 0, 0, 5];
    assert_eq!(workspace.tool(&["run", "-q"]).passes(), workspace.right());
}

#[test]
#[ignore = "it builds all dependencies again"]
fn a_cfg_flag_reaches_both_sides_or_is_refused() {
    let project = Project::new();
    project.replace("kernels/src/lib.rs", "*y +=", "*y += f32::from(cfg!(precise)) +");
    project.tool(&["build", "--target=nvptx64"]).passes();
    // Flags would have cargo build all dependencies again, so the build script runs on its own.
    project.command("rustc", &["--edition=2024", "gpu/build.rs", "-o", "check"]).passes();
    let errors = |flags: &str| {
        let mut script = project.command(project.path("check").to_str().unwrap(), &[]);
        let printed =
            script.current_dir(project.path("gpu")).env("CARGO_ENCODED_RUSTFLAGS", flags).passes();
        printed.contains("cargo::error=the flag `--cfg precise`, which `kernels` tests")
    };
    assert_eq!(["", "--cfg=other", "--cfg\x1fprecise"].map(errors), [false, false, true]);
    project.tool(&["build", "--target=nvptx64"]).env("RUSTFLAGS", "--cfg precise").passes();
    assert_eq!(["", "--cfg=precise"].map(errors), [true, false]);
}

#[test]
#[ignore = "it builds serde and the runtime again"]
fn a_feature_that_changes_no_kernel_or_needs_std_stops_no_build() {
    let workspace = Workspace::new();
    workspace.project.replace(
        "app/Cargo.toml",
        "features = []",
        "features = [\"shown\", \"hosted\"]",
    );
    assert_eq!(workspace.cargo(&["run", "-q"]).passes(), workspace.right());
    assert_eq!(workspace.tool(&["run", "-q"]).passes(), workspace.right());
    let manifest = workspace.project.read("gpu/Cargo.toml");
    assert!(manifest.contains("\"shown\"") && !manifest.contains("\"hosted\""), "{manifest}");
}

#[test]
fn a_library_overflows_alike_on_all_back_ends() {
    let mut workspace = Workspace::new();
    workspace.project.replace(
        "shapes/src/lib.rs",
        "{ 100 }",
        "{ core::hint::black_box(u32::MAX) + 3 }",
    );
    workspace.project.replace("Cargo.toml", "[profile.dev]\noverflow-checks = false\n", "");
    workspace.expected[1] = 2;
    assert_eq!(workspace.tool(&["run", "-q"]).passes(), workspace.right());
    assert_eq!(workspace.tool(&["run", "-q", "--debug"]).passes(), "Err(true)\n".repeat(2));
}

#[test]
fn checkouts_that_share_a_target_directory_keep_their_own_kernels() {
    let project = Project::new();
    project.command("bash", &["-c", "mkdir .other && cp -Rp * .other"]).passes();
    project.replace(".other/kernels/src/lib.rs", "*y +=", "*y -=");
    project.append("kernels/src/lib.rs", "// Newer than the other checkout's.\n");
    project.tool(&["build"]).passes();
    project.tool(&["build"]).current_dir(project.path(".other")).passes();
    assert_holds(&project.read(".other/gpu/modules/kernels.saxpy.sm_75.ptx"), &["sub.rn.f32"]);
    project.tool(&["build", "--check"]).passes();
}

/// Each of these kernels is safe Rust, and would have undefined behaviour or wrong results on the CPU.
#[test]
fn a_kernel_whose_native_signature_differs_does_not_compile() {
    let project = Project::new();
    let (device, host) =
        ("#[cfg(target_arch = \"nvptx64\")]", "#[cfg(not(target_arch = \"nvptx64\"))]");
    let source = format!(
        r#"#![no_std]
        use bytemuck::*;
        #[derive(Clone, Copy, CheckedBitPattern)] #[repr(u32)] pub enum Level {{ Low, High }}
        {device} pub type Choice = u32;
        {host} pub type Choice = Level;
        #[dcompute::kernel] pub fn pick(_choice: Choice) {{}}

        {device} #[derive(Clone, Copy, Pod, Zeroable)] #[repr(C)] pub struct Pair {{ pub a: u32, pub b: u32 }}
        {host} #[derive(Clone, Copy, Pod, Zeroable)] #[repr(C)] pub struct Pair {{ pub b: u32, pub a: u32 }}
        #[derive(Clone, Copy, AnyBitPattern)] pub struct Outer {{ pub pairs: [Pair; 2] }}
        #[dcompute::kernel] pub fn swap(_outer: &[Outer]) {{}}

        {device} #[dcompute::kernel] pub fn risk() {{}}
        {host} #[dcompute::kernel] pub unsafe fn risk() {{}}"#
    );
    let refuses = |source: &str, words: &[&str]| {
        project.write("kernels/src/lib.rs", source);
        project.tool(&["build", "--target=nvptx64"]).passes();
        project.cargo(&["check", "-p", "gpu"]).fails_with(words);
    };
    refuses(&source, &["the type `Level` on the host, and `u32` on the device"]);
    let source = source.replace("= Level", "= u32");
    refuses(&source, &["`risk` is `unsafe` on the host alone"]);
    let source = source.replace("pub unsafe fn", "pub fn");
    refuses(&source, &["the order of the fields of `kernels::Pair` differs", "#[repr(C)]"]);
    let feature = "#[cfg_attr(target_arch = \"x86_64\", target_feature(enable = \"tbm\"))]
        #[cfg_attr(target_arch = \"aarch64\", target_feature(enable = \"sve\"))] pub fn swap";
    refuses(&source.replace("pub fn swap", feature), &["E0133", "swap"]);
}

#[test]
fn a_struct_without_repr_c_is_checked_field_by_field_or_refused() {
    let project = Project::new();
    let source = "#![no_std]\n#[derive(Clone, Copy, bytemuck::AnyBitPattern)]\n\
                  pub struct Cuboid { pub a: u32, pub b: u32, pub c: u32, pub d: u32, pub e: u32 }\n\
                  #[dcompute::kernel] pub fn measure(_cuboid: Cuboid) {}";
    project.write("kernels/src/lib.rs", source);
    project.tool(&["build", "--target=nvptx64"]).passes();
    project.cargo(&["check", "-p", "gpu"]).passes();
    // This stands for a host whose rustc orders fields otherwise.
    let body = r#"case "$*" in *"--crate-name kernels "*) RUSTC_BOOTSTRAP=1 exec "$@" -Zrandomize-layout;; esac; exec "$@""#;
    let mut check = project.cargo(&["check", "-p", "gpu"]);
    check.env("RUSTC_WORKSPACE_WRAPPER", project.script("other-rustc", body));
    check.fails_with(&["the order of the fields of `kernels::Cuboid` differs"]);

    project.replace("kernels/src/lib.rs", "pub c", "c");
    project.tool(&["build"]).fails_with(&["give `kernels::Cuboid` the attribute `#[repr(C)]`"]);
    project.replace("kernels/src/lib.rs", "pub struct", "#[repr(C)] pub struct");
    project.tool(&["build", "--target=nvptx64"]).passes();
}

/// The kernel reaches `units`, which comes from git, only through `scales`.
#[test]
#[ignore = "it builds a workspace with a git dependency many times"]
fn a_feature_of_an_indirect_dependency_reaches_both_sides() {
    let (mut workspace, remote) = (Workspace::new(), tempfile::tempdir().unwrap());
    let write = |file: &str, text: &str| {
        workspace.project.write(remote.path().join(file).to_str().unwrap(), text)
    };
    let manifest = |name: &str, rest: &str| {
        format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n{rest}")
    };
    let features = "[dependencies]\nextra = { path = \"../extra\", optional = true }\n\
                    [features]\nmetric = []\nhosted = []\nprecise = [\"dep:extra\"]\n";
    write("units/Cargo.toml", &manifest("units", features));
    write(
        "units/src/lib.rs",
        "#![no_std]\n#[cfg(feature = \"hosted\")]\nextern crate std;\n\
         pub const UNIT: u32 = if cfg!(feature = \"metric\") { 3 } else { 1 };\n\
         pub const MODES: [bool; 2] = [cfg!(feature = \"hosted\"), cfg!(feature = \"precise\")];\n",
    );
    write("scales/Cargo.toml", &manifest("scales", "[dependencies]\nunits.path = \"../units\"\n"));
    write("scales/src/lib.rs", "#![no_std]\npub use units::UNIT;\n");
    write("extra/Cargo.toml", &manifest("extra", ""));
    write("extra/src/lib.rs", "#![no_std]\n");
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    for step in [&["init"][..], &["add", "."], &["commit", "--message=first"]] {
        Command::new("git").args(identity).args(step).current_dir(&remote).passes();
    }
    let git = format!("git = \"file://{}\"", remote.path().display());
    let project = &workspace.project;
    project.replace(
        "kernels/Cargo.toml",
        "[features]",
        &format!("scales = {{ {git} }}\n[features]"),
    );
    project.replace("kernels/src/lib.rs", "*out = [1,", "*out = [scales::UNIT,");
    project.replace(
        "app/Cargo.toml",
        "[features]",
        &format!("units = {{ {git}, features = [\"metric\", \"hosted\"] }}\n[features]"),
    );
    workspace.expected[0] = 3;
    workspace.tool(&["run"]).passes_with(&[&workspace.right()]);

    project.replace("app/Cargo.toml", "\"metric\"", "\"precise\"");
    workspace
        .tool(&["build"])
        .fails_with(&["the feature `precise` of `units`", "add `units` to the dependencies"]);
    project.replace("app/Cargo.toml", "\"precise\", ", "");
    workspace.expected[0] = 1;
    workspace.tool(&["run"]).passes_with(&[&workspace.right()]);
}
