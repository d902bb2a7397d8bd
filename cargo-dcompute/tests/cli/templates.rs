use crate::project::{Outcome, Project, assert_holds, checkout};
use std::process::Command;

/// Makes a project, and runs its tests and lints on its own copy of the libraries.
fn check(template: &str) -> Project {
    let project = Project::from_template(template);
    for entry in walkdir::WalkDir::new(project.path("")).into_iter().map(Result::unwrap) {
        let text = std::fs::read_to_string(entry.path()).unwrap_or_default();
        assert!(!text.contains(checkout().to_str().unwrap()), "{entry:?} needs the checkout");
    }
    let report = project.tool(&["test", "--backend=vulkan", "--backend=cpu"]).passes();
    assert!(report.contains("Passed on vulkan, cpu"), "{report}");
    assert!(report.contains("test tests::"), "{report}");
    project.cargo(&["clippy", "--all-targets", "--", "-Dwarnings"]).passes();
    project.cargo(&["fmt", "--check"]).passes();
    project.tool(&["build", "--check"]).passes();
    project
}

#[test]
fn the_basic_template_runs() {
    let project = check("basic");
    assert_eq!(project.tool(&["run", "--quiet"]).passes(), "[12.0, 24.0, 36.0] on cpu\n");
}

#[test]
#[ignore = "it builds the runtime twice more"]
fn the_parallel_template_runs() {
    let printed = check("parallel").tool(&["run", "--quiet"]).passes();
    assert_eq!(printed, "10 at 3\n5 at 6\n1 at 12\n60 from large orders, on cpu\n");
}

#[test]
#[ignore = "it builds the image codecs"]
fn the_image_template_gives_one_picture_on_both_back_ends() {
    let project = check("image");
    let blur = |backend| {
        project.tool(&["run"]).env("DCOMPUTE_BACKEND", backend).passes();
        std::fs::read(project.path("blurred.png")).unwrap()
    };
    assert!(blur("vulkan") == blur("cpu"));
    project.write("notes.png", "no picture");
    project.tool(&["run", "notes.png"]).fails_with(&["notes.png"]);
}

#[test]
fn new_keeps_out_of_a_folder_with_files() {
    let project = Project::new();
    project.write("taken/notes", "mine");
    project.tool(&["new", "taken"]).fails_with(&["`taken` exists already", "choose another name"]);
    assert_eq!(project.path("taken").read_dir().unwrap().count(), 1);
}

#[test]
#[ignore = "it builds the runtime three times"]
fn a_library_can_be_packaged_and_used_with_cargo_alone() {
    let project = Project::empty();
    project.tool(&["new", "a b", "--template=library"]).fails_with(&["not a package name"]);
    assert!(!project.path("a b").exists());
    project.tool(&["new", "curves", "--template=library"]).passes();
    project.pin_dependencies("curves");
    let within = |command: &mut Command| command.current_dir(project.path("curves")).passes();
    let report = within(&mut project.tool(&["test", "--backend=vulkan"]));
    assert_holds(&report, &["the_constant_comes_first ... ok", "a_parabola ... ok"]);
    within(&mut project.cargo(&["clippy", "--all-targets", "--", "-Dwarnings"]));
    // A lock file could not name our crates, which are in no registry.
    within(&mut project.cargo(&["package", "--workspace", "--no-verify", "--exclude-lockfile"]));

    let mut manifest = String::from(
        "[package]\nname = \"user\"\nedition = \"2024\"\n[dependencies]\ncurves = \"0.1\"\n\
         [patch.crates-io]\n",
    );
    for name in ["curves", "curves-gpu", "curves-kernels"] {
        let package = project.targets().join(format!("package/{name}-0.1.0.crate"));
        project.command("tar", &["-xf"]).arg(package).passes();
        manifest += &format!("{name}.path = '{name}-0.1.0'\n");
    }
    for name in ["dcompute", "dcompute-runtime"] {
        manifest += &format!("{name}.path = {:?}\n", checkout().join("crates").join(name));
    }
    std::fs::remove_dir_all(project.path("curves")).unwrap();
    project.write("Cargo.toml", manifest);
    project.pin_dependencies(".");
    let program = "fn main() -> curves::runtime::Result<()> {
        let device = curves::runtime::Device::best()?;
        let mut points = device.upload(&[5.0])?;
        curves::Polynomial::new(&device, &[1.0, 2.0])?.evaluate(&mut points)?;
        points.to_vec().map(|values| println!(\"{values:?}\"))
    }";
    project.write("src/main.rs", program);
    assert_eq!(
        project.cargo(&["run", "-q"]).env("DCOMPUTE_BACKEND", "vulkan").passes(),
        "[11.0]\n"
    );
}
