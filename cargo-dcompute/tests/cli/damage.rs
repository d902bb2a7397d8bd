//! A truncated or foreign file gives an error or a rebuild.

use crate::project::{Outcome, Project, TOOL, files_in};
use std::{fs, path::Path};

/// Takes a file's contents, and those of another file of its kind.
type Damage = fn(&[u8], &[u8]) -> Vec<u8>;

const DAMAGES: [Damage; 4] = [
    |_, _| Vec::new(),
    |own, _| own[..own.len() / 2].into(),
    |own, _| own.iter().map(|byte| byte ^ 0x55).collect(),
    |_, other| other.into(),
];

#[test]
fn damaged_cache_entries_are_built_again() {
    let project = Project::new();
    let cache = project.targets().join("dcompute/modules");
    let _ = fs::remove_dir_all(&cache);
    project.tool(&["build"]).passes();
    let before = project.host_crate();
    for damage in DAMAGES {
        let files = files_in(&cache);
        let entries = Vec::from_iter(files.iter().map(|file| fs::read(file).unwrap()));
        for (index, file) in files.iter().enumerate() {
            fs::write(file, damage(&entries[index], &entries[(index + 1) % files.len()])).unwrap();
        }
        project.tool(&["build", "-v"]).passes_with(&["Lowering kernels::saxpy"]);
        assert!(project.host_crate() == before);
    }
}

#[test]
fn a_damaged_module_stops_cargo_and_is_written_again() {
    let project = Project::built();
    let before = project.host_crate();
    let other = &before[Path::new("modules/kernels.count_above.vulkan1.2.spv")];
    for name in ["kernels.saxpy.vulkan1.2.spv", "kernels.saxpy.sm_75.ptx", "kernels.json"] {
        for damage in DAMAGES {
            let own = &before[&Path::new("modules").join(name)];
            project.write(&format!("gpu/modules/{name}"), damage(own, other));
            project.cargo(&["build"]).fails_with(&[name, "run `cargo dcompute build`"]);
        }
        project.tool(&["build"]).passes();
        assert!(project.host_crate() == before);
    }
}

#[test]
fn a_damaged_library_is_named_with_the_remedy() {
    let project = Project::built();
    let before = project.host_crate();
    let library = project.targets().join("dcompute/nvptx64-nvidia-cuda/dcompute/libkernels.rlib");
    let (own, other) = (fs::read(&library).unwrap(), fs::read(TOOL).unwrap());
    for damage in DAMAGES {
        // It is a hard link, so cargo's own copy changes too.
        fs::write(&library, damage(&own, &other)).unwrap();
        project.tool(&["build"]).fails_with(&["libkernels.rlib", "cargo dcompute clean"]);
        assert!(project.host_crate() == before);
    }
}
