use crate::project::{Outcome, Project, checkout};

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
    project
}

#[test]
fn the_basic_template_runs() {
    let project = check("basic");
    assert_eq!(project.tool(&["run", "--quiet"]).passes(), "[12.0, 24.0, 36.0] on cpu\n");
}

#[test]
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
