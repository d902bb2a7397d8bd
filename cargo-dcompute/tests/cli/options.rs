//! Packages, features and cargo's other options.

use crate::project::{Outcome, Project};

/// Adds a library with an optional `std`, which the kernels use as `dependency` says.
fn add_library(project: &Project, dependency: &str) {
    project.write(
        "shapes/Cargo.toml",
        "[package]\nname = \"shapes\"\nedition = \"2024\"\n[features]\ndefault = [\"std\"]\nstd = []\n",
    );
    project.write(
        "shapes/src/lib.rs",
        "#![cfg_attr(not(feature = \"std\"), no_std)]\npub fn double(x: f32) -> f32 { 2.0 * x }\n\
         #[cfg(feature = \"std\")]\npub fn name() -> String { \"square\".into() }\n",
    );
    project.append(
        "kernels/Cargo.toml",
        &format!("shapes = {{ path = \"../shapes\"{dependency} }}\n"),
    );
    project.replace("kernels/src/lib.rs", "a * x;", "shapes::double(a) * x;");
}

#[test]
fn std_may_be_on_for_the_host_alone() {
    let project = Project::new();
    add_library(&project, ", default-features = false");
    project
        .append("kernels/Cargo.toml", "[build-dependencies]\nshapes = { path = \"../shapes\" }\n");
    project.write("kernels/build.rs", "fn main() { assert_eq!(shapes::name(), \"square\"); }");
    project.append("app/Cargo.toml", "shapes = { path = \"../shapes\" }\n");
    project.replace("app/src/main.rs", "device.backend()", "shapes::name()");
    let printed = project.tool(&["run", "-q"]).env("DCOMPUTE_BACKEND", "vulkan").passes();
    assert_eq!(printed, "[14.0, 28.0, 42.0] on square\n");
}

#[test]
fn the_cpu_refuses_a_kernel_that_would_call_an_inexact_method_of_std() {
    let project = Project::new();
    add_library(&project, ", default-features = false");
    project.append("app/Cargo.toml", "shapes = { path = \"../shapes\" }\n");
    project.replace(
        "kernels/src/lib.rs",
        "+= shapes::double(a) * x;",
        "= (1.0 + shapes::double(a) * x / 1e4).acosh();",
    );
    let on_vulkan = project.tool(&["run", "-q"]).env("DCOMPUTE_BACKEND", "vulkan").passes();
    project.cargo(&["run", "-q"]).fails_with(&[
        "kernel `saxpy`",
        "links `std`",
        "`math::acosh(x)`",
    ]);

    project.replace("kernels/src/lib.rs", "*y = (", "*y = math::acosh(");
    project.replace("kernels/src/lib.rs", ".acosh()", "");
    assert_eq!(project.tool(&["run", "-q"]).passes(), on_vulkan.replace("vulkan", "cpu"));
}

#[test]
fn std_in_device_code_is_named_with_its_feature() {
    let project = Project::new();
    add_library(&project, "");
    project
        .tool(&["build"])
        .fails_with(&["crate `shapes` needs `std`", "turn off its feature `std`"]);
}

#[test]
fn features_reach_the_device_and_the_cpu() {
    let project = Project::new();
    project.append("kernels/Cargo.toml", "[features]\nnegate = []\n");
    project.replace(
        "kernels/src/lib.rs",
        "a * x;",
        "if cfg!(feature = \"negate\") { -a } else { a } * x;",
    );
    for backend in ["vulkan", "cpu"] {
        let mut run = project.tool(&["run", "-q", "--features=kernels/negate"]);
        let printed = run.env("DCOMPUTE_BACKEND", backend).passes();
        assert_eq!(printed, format!("[8.0, 16.0, 24.0] on {backend}\n"));
    }
}

#[test]
fn every_device_crate_is_found_and_p_picks_among_them() {
    let project = Project::new();
    project.add_device_crate("more", &project.read("kernels/src/lib.rs"));
    project.tool(&["build"]).passes();
    let module = |name| project.read(&format!("gpu/modules/{name}.saxpy.sm_75.ptx"));
    for name in ["kernels", "more"] {
        project.replace(&format!("{name}/src/lib.rs"), "*y += a * x", "*y -= a * x");
    }
    let mut build =
        project.tool(&["build", "-p", "more", "--offline", "--manifest-path", "../Cargo.toml"]);
    build.current_dir(project.path("app")).passes();
    assert!(module("more").contains("sub.rn.f32") && module("kernels").contains("add.rn.f32"));
    project.tool(&["build", "-p", "app"]).fails_with(&["`app` is not a device crate", "`more`"]);
}

#[test]
fn quiet_prints_nothing_and_verbose_names_each_kernel() {
    let project = Project::new();
    assert!(project.tool(&["build", "-v"]).passes().contains("kernels::count_above"));
    assert_eq!(project.tool(&["build", "-q"]).passes(), "");
}

#[test]
fn a_device_crate_may_be_renamed_even_to_what_is_not_ascii() {
    let project = Project::built();
    project.replace("kernels/Cargo.toml", "name = \"kernels\"", "name = \"größe-内核\"");
    project.replace("app/Cargo.toml", "kernels = {", "\"größe-内核\" = {");
    project.tool(&["build"]).fails_with(&["`größe_内核`", "set `name` under `[lib]`"]);
    project.append("kernels/Cargo.toml", "\n[lib]\nname = \"kernels\"\n");
    project.tool(&["run"]).passes();
}

#[test]
#[ignore = "it builds all dependencies again"]
fn a_panic_on_the_cpu_gives_its_place_though_the_profile_aborts() {
    let project = Project::new();
    project.replace("Cargo.toml", "[profile.dev]\n", "[profile.dev]\npanic = \"abort\"\n");
    // The profile has all dependencies built again, and Vulkan's take longest.
    project.append("Cargo.toml", "[workspace.metadata.dcompute]\ntargets = ['nvptx64']\n");
    project.replace("kernels/src/lib.rs", "*y += a * x", "assert!(*x < a); *y += a * x");
    let printed = project.tool(&["run", "-q"]).output().unwrap().stderr;
    let printed = String::from_utf8_lossy(&printed);
    assert!(printed.contains("panicked at kernels/src/lib.rs:"), "{printed}");
}

#[test]
fn the_runtime_takes_the_newest_version_that_the_device_runs() {
    let project = Project::new();
    let version =
        "if let dcompute::Target::Vulkan { minor } = dcompute::target() { *y = minor as f32; }";
    project.replace("kernels/src/lib.rs", "*y += a * x;", &format!("*y += a * x; {version}"));
    let list = r#"["spirv-vulkan:1.3", "spirv-vulkan", "nvptx64", "nvptx64:sm_90"]"#;
    project.append("Cargo.toml", &format!("[workspace.metadata.dcompute]\ntargets = {list}\n"));
    let run = |arguments: &[&str]| {
        project.tool(&["run", "-q"]).args(arguments).env("DCOMPUTE_BACKEND", "vulkan").passes()
    };
    assert_eq!(run(&[]), "[3.0, 3.0, 3.0] on vulkan\n");
    for gpu in ["sm_75", "sm_90"] {
        let module = format!("gpu/modules/kernels.count_above.{gpu}.ptx");
        assert!(project.read(&module).contains(&format!(".target {gpu}")));
        project.command("ptxas", &["-arch", gpu, &module]).passes();
    }
    assert_eq!(run(&["--target=spirv-vulkan:1.2"]), "[2.0, 2.0, 2.0] on vulkan\n");
    assert_eq!(project.general_modules(), 2);
}

#[test]
fn the_number_of_jobs_does_not_change_the_result() {
    let project = Project::new();
    project.add_device_crate("more", &project.read("kernels/src/lib.rs"));
    let build = |jobs| {
        let _ = std::fs::remove_dir_all(project.targets().join("dcompute/modules"));
        project.tool(&["build", "-j", jobs]).passes_with(&["Generating more"]);
        project.host_crate()
    };
    assert!(build("1") == build("8"));
    project.tool(&["build", "-j0"]).fails_with(&["other than 0"]);
}
