use crate::project::{Outcome, Project, statuses};

#[test]
fn check_leaves_the_host_crate_alone_and_its_kernels_to_the_next_build() {
    let project = Project::new();
    let stub = project.host_crate();
    let printed = project.tool(&["check"]).passes();
    assert_eq!(statuses(&printed, "Checking"), ["kernels"]);
    assert!(project.host_crate() == stub);
    let printed = project.tool(&["build", "--verbose"]).passes();
    assert!(statuses(&printed, "Lowering").is_empty(), "{printed}");
    assert_eq!(project.general_modules(), 4);
}

#[test]
fn check_reports_limits_and_the_refusals_of_each_target() {
    let project = Project::new();
    let images = String::from_iter((0..65).map(|index| format!("_t{index}: Texture2d<f32>, ")));
    let source = format!(
        r#"#![no_std]
        use dcompute::prelude::*;
        #[kernel]
        pub fn hoards(x: Global<u32>) {{
            let tile = shared!([u32; 60_000]);
            tile.store(local_index(), 1);
            barrier();
            x.store(0, tile.load(x.load(0) as usize));
        }}
        #[kernel]
        pub fn unguarded(#[item] x: &mut u32) {{
            *x = unsafe {{ dcompute::ptx!("mov.u32 %0, %%laneid;") }};
        }}
        #[kernel]
        pub fn crowded({images} x: Global<u32>) {{
            if let dcompute::Target::Vulkan {{ .. }} = dcompute::target() {{
                x.store(0, unsafe {{ dcompute::ptx!("mov.u32 %0, %%smid;") }});
            }}
        }}"#
    );
    project.write("kernels/src/lib.rs", source);
    let targets = ["--target=nvptx64", "--target=spirv-vulkan", "--target=spirv-opencl"];
    let printed = project.tool(&["check"]).args(targets).fails_with(&["4 previous errors"]);
    for [problem, targets] in [
        [
            "240000 bytes of shared memory",
            "`nvptx64:sm_75`, `spirv-vulkan:1.2`, `spirv-opencl:2.1`",
        ],
        ["%laneid", "`spirv-vulkan:1.2`, `spirv-opencl:2.1`"],
        ["%smid", "`spirv-vulkan:1.2`"],
        ["the limit is 128", "`spirv-opencl:2.1`"],
    ] {
        let error = printed.split("error: ").find(|error| error.contains(problem));
        let note = format!("while compiling for {targets}\n");
        assert!(error.is_some_and(|error| error.contains(&note)), "{problem}:\n{printed}");
    }
}

#[test]
fn check_reports_every_kernel_of_every_crate() {
    let project = Project::built();
    let before = project.host_crate();
    let source = r#"#![no_std]
        static mut COUNT: u32 = 0;
        unsafe extern "C" { safe fn rand() -> u32; }
        #[dcompute::kernel]
        pub fn counts(#[item] x: &mut u32) { *x = unsafe { COUNT }; }
        #[dcompute::kernel]
        pub fn asks(#[item] x: &mut u32) { if dcompute::target() != dcompute::Target::Cpu { *x = rand(); } }
        mod private { #[dcompute::kernel] pub fn hides(#[item] x: &mut u32) { *x = 1; } }"#;
    project.write("kernels/src/lib.rs", source);
    project.add_device_crate("more", source);
    let printed = project.tool(&["check"]).fails_with(&[
        "mutable static `kernels::COUNT`",
        "mutable static `more::COUNT`",
        "of `kernels` due to 3 previous errors",
        "of `more` due to 3 previous errors",
    ]);
    for error in ["foreign function `rand`", "kernel `hides` cannot be reached"] {
        assert_eq!(printed.matches(error).count(), 2, "{printed}");
    }
    let printed = project.tool(&["check", "-p", "more"]).fails_with(&["`more::COUNT`"]);
    assert!(!printed.contains("kernels::"), "{printed}");
    assert!(project.host_crate() == before);
}
