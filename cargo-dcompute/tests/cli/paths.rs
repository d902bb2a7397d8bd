//! Unusual folders, names and text files.

use crate::project::{Outcome, Project, contents_of, files_in};
use crate::target_directories::copy;
use std::{collections::BTreeSet, fs};

/// `core` takes long to compile, so this test also shows that a damaged sysroot is built again.
#[test]
#[ignore = "it builds `core` and all dependencies again"]
fn neither_folders_nor_the_flags_of_the_host_change_the_modules() {
    let project = Project::new();
    let (sysroot, folder) = (project.build_and_find_sysroot(), project.path("a b/é"));
    let cache = folder.join("cache/dcompute");
    fs::create_dir_all(&cache).unwrap();
    copy(&sysroot, &cache);
    project.tool(&["new", "a b/é/project"]).passes();
    fs::copy(project.path("Cargo.lock"), folder.join("project/Cargo.lock")).unwrap();
    let mut build = project.tool(&["build"]);
    build.current_dir(folder.join("project")).env("RUSTFLAGS", "-Ctarget-cpu=native");
    build
        .env("CARGO_TARGET_DIR", folder.join("target"))
        .env("XDG_CACHE_HOME", folder.join("cache"));
    let modules = |host_crate: std::path::PathBuf| {
        let mut files = contents_of(&host_crate.join("modules"));
        // It lists the libraries, which only one of the projects holds.
        files.remove(std::path::Path::new("kernels.sources")).unwrap();
        files
    };
    build.passes();
    assert!(modules(folder.join("project/gpu")) == modules(project.path("gpu")));
    let sources = project.read("a b/é/project/gpu/modules/kernels.sources");
    assert!(sources.contains(" ../kernels\n") && !sources.contains('é'), "{sources}");

    let mut cached = files_in(&folder.join("cache")).into_iter();
    fs::write(cached.find(|file| file.ends_with("libcore.rlib")).unwrap(), "!<arch>\n").unwrap();
    build.passes_with(&["Compiling core for devices", "(unchanged)"]);
    // Cargo does not notice the new `core`, which was built in this odd folder.
    for earlier in ["modules", "nvptx64-nvidia-cuda"] {
        fs::remove_dir_all(folder.join("target/dcompute").join(earlier)).unwrap();
    }
    build.passes_with(&["Compiling kernels", "Generating kernels", "(unchanged)"]);
}

#[test]
fn files_saved_on_windows_give_the_same_modules() {
    let project = Project::built();
    let before = project.modules();
    for file in ["Cargo.toml", "kernels/Cargo.toml", "kernels/src/lib.rs"] {
        project.write(file, format!("\u{feff}{}", project.read(file).replace('\n', "\r\n")));
    }
    project.tool(&["build"]).passes();
    assert!(project.general_modules() == 4 && project.modules() == before);
}

#[test]
fn kernels_and_their_files_may_have_any_name() {
    let project = Project::new();
    let source = project.read("kernels/src/lib.rs").replace("#![no_std]", "");
    let namesake = "#[allow(non_snake_case)] #[kernel] pub fn Größe_内核() {}";
    project.write("kernels/src/ü b.rs", source.replace("saxpy", "größe_内核") + namesake);
    project.write("kernels/src/lib.rs", "#![no_std]\n#[path = \"ü b.rs\"]\npub mod über;\n");
    project.replace("app/src/main.rs", "saxpy", "größe_内核");
    let printed = project.tool(&["run", "-q"]).env("DCOMPUTE_BACKEND", "vulkan").passes();
    assert_eq!(printed, "[12.0, 24.0, 36.0] on vulkan\n");
    // On macOS and Windows, names that differ only in case are one file.
    let files = Vec::from_iter(project.modules().into_keys().map(|it| it.into_os_string()));
    assert_eq!(
        BTreeSet::from_iter(files.iter().map(|it| it.to_ascii_lowercase())).len(),
        files.len()
    );
    project.append("kernels/src/ü b.rs", "// A remark.\n");
    project.cargo(&["build"]).fails_with(&["ü b.rs` has changed"]);
}
