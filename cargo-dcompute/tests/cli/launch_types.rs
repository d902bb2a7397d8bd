use crate::project::{Outcome, Project};

#[test]
fn a_wrong_launch_does_not_compile() {
    let project = Project::built();
    let launches = [
        ("saxpy(3, &x, &mut y)", "error[E0061]"),
        ("saxpy(3, 2u32, &x, &mut y)", "error[E0308]"),
        ("saxpy(3, 2.0, &device.upload(&[1u32])?, &mut y)", "Buffer<u32>"),
        ("saxpy(3, 2.0, &[1.0f32, 2.0, 3.0], &mut y)", "[f32; 3]"),
        ("saxpy(3, 2.0, &x, &y)", "differ in mutability"),
        ("saxpy(3, 2.0, &y, &mut y)", "error[E0502]"),
    ];
    let original = project.read("app/src/main.rs");
    project.cargo(&["check"]).passes();
    for (launch, complaint) in launches {
        project.write("app/src/main.rs", &original);
        project.replace("app/src/main.rs", "saxpy(y.len(), 2.0, &x, &mut y)", launch);
        project.cargo(&["check"]).fails_with(&[complaint, "app/src/main.rs:10:"]);
    }
}

/// The CPU back end would run such a kernel on a processor that may lack the feature.
#[test]
fn a_safe_kernel_may_not_need_a_target_feature() {
    let project = Project::new();
    let kernel = r#"
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
        #[cfg_attr(target_arch = "aarch64", target_feature(enable = "sha3"))]
        #[dcompute::kernel]
        pub fn needs_a_feature(#[item] x: &mut u32) { *x = 1; }"#;
    project.append("kernels/src/lib.rs", kernel);
    project.tool(&["build"]).passes();
    let check = || project.cargo(&["check", "--package=kernels"]);
    check().fails_with(&["`needs_a_feature` with `#[target_feature]` is unsafe"]);
    project.replace("kernels/src/lib.rs", "pub fn needs", "pub unsafe fn needs");
    check().passes();
}

#[test]
fn a_struct_cannot_hold_a_written_buffer_a_second_time() {
    let project = Project::new();
    let kernel =
        "#[derive(Argument)] pub struct Both<'a> { pub from: &'a [f32], pub to: Global<'a, f32> }
        #[kernel] pub fn copy(both: Both) { both.to.store(0, both.from[0]); }";
    project.append("kernels/src/lib.rs", kernel);
    project.tool(&["build"]).passes();
    let launch = "copy(1, gpu::Both { from: &x, to: &mut y })";
    project.replace("app/src/main.rs", "saxpy(y.len(), 2.0, &x, &mut y)", launch);
    project.cargo(&["check"]).passes();
    project.replace("app/src/main.rs", "from: &x", "from: &y");
    project.cargo(&["check"]).fails_with(&["error[E0502]"]);
}
