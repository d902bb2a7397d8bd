use crate::project::{Outcome, Project, checkout, contents_of};

#[test]
fn a_package_becomes_a_workspace_whose_kernels_it_can_launch() {
    let project = Project::empty();
    let manifest =
        "# Mine.\n[package]\nname   = 'app'  # aligned\nedition = \"2024\"\n\n[dependencies]\n";
    project.write("Cargo.toml", manifest);
    let program =
        std::fs::read_to_string(checkout().join("cargo-dcompute/templates/basic/app/src/main.rs"));
    project.write("src/main.rs", program.unwrap().replace("Kernels", "MyShaders"));
    project.pin_dependencies(".");
    project.tool(&["init", "crates/my-shaders"]).passes();
    assert!(project.read("Cargo.toml").starts_with(manifest));

    project.cargo(&["add", "--path=gpu"]).passes();
    let printed = project.tool(&["run", "-q"]).env("DCOMPUTE_BACKEND", "vulkan").passes();
    assert_eq!(printed, "[12.0, 24.0, 36.0] on vulkan\n");
}

#[test]
fn a_second_device_crate_keeps_the_manifest_as_it_was_written() {
    let project = Project::built();
    let members = "members = [\n  'app', # first\n  'gpu',\n  'kernels',\n]";
    project.replace("Cargo.toml", r#"members = ["app", "gpu", "kernels"]"#, members);
    let before = format!("\u{feff}{}", project.read("Cargo.toml").replace('\n', "\r\n"));
    project.write("Cargo.toml", &before);
    project.tool(&["init", "more"]).current_dir(project.path("app")).passes();

    let profile = "[profile.dev.package.more]\r\nopt-level = 3\r\noverflow-checks = false\r\n\
                   debug-assertions = false\r\n\r\n";
    let expected = before.replace("'kernels',\r\n", "'kernels',\r\n  \"more\",\r\n");
    assert_eq!(project.read("Cargo.toml"), expected.replace("[patch", &format!("{profile}[patch")));
    project.tool(&["build"]).passes();
    assert!(project.read("gpu/src/lib.rs").contains("::More;"));
}

#[test]
fn a_refusal_leaves_the_workspace_as_it_was() {
    let project = Project::built();
    let before = contents_of(&project.path(""));
    for (folder, cause) in [
        ("kernels", "exists already"),
        ("../outside", "cannot be a device crate's folder"),
        ("a\"b", "cannot be a device crate's folder"),
        ("deep/app", "two packages named `app`"),
        ("gpu/inner", "did not write"),
    ] {
        project.tool(&["init", folder]).fails_with(&[cause]);
        assert!(contents_of(&project.path("")) == before, "{folder}");
    }
}
