//! Large inputs cost in proportion to their size, and a slow kernel holds no other kernel up.

use crate::project::{Outcome, Project, files_in, statuses};
use std::{fs, process::Stdio, time::Duration};

#[test]
fn a_table_is_stored_once_for_all_kernels_and_targets() {
    const TABLE_BYTES: usize = 256 << 10;
    let project = Project::new();
    let mut source = String::from("#![no_std]\n");
    for name in ["A", "B"] {
        let table =
            Vec::from_iter((0..TABLE_BYTES).map(|at| (at % 251) as u8 ^ name.as_bytes()[0]));
        project.write(&format!("kernels/src/{name}.bin"), table);
        source += &format!("static {name}: &[u8] = include_bytes!(\"{name}.bin\");\n");
    }
    let lookups =
        ["A[at]", "B[at]", "B[at] ^ A[at]", "A[at] ^ b\"own\"[at % 3]", "[A, B][at % 2][at]"];
    for (index, lookup) in lookups.into_iter().enumerate() {
        source += &format!(
            "#[dcompute::kernel] pub fn k{index}(at: usize, #[item] x: &mut u8) {{ *x = {lookup} }}\n"
        );
    }
    project.write("kernels/src/lib.rs", source);
    let targets = ["--target=nvptx64", "--target=spirv-vulkan", "--target=spirv-opencl"];
    project.tool(&["build"]).args(targets).passes();
    let bytes: usize = project.host_crate().values().map(Vec::len).sum();
    assert!(
        (2 * TABLE_BYTES..3 * TABLE_BYTES).contains(&bytes),
        "the host crate has {bytes} bytes"
    );
    assert!(project.read("gpu/modules/kernels.k0.sm_75.ptx").contains("ld.global.nc.b8"));
}

/// LLVM optimises a function anew each time that it has inlined into it, which would take time that
/// is more than quadratic in the depth.
#[test]
fn a_deep_chain_of_calls_is_simplified_in_short_pieces() {
    const DEPTH: usize = 320;
    let project = Project::new();
    let mut source = String::from("#![no_std]\nfn f0(_: &[u32], v: u32) -> u32 { v }\n");
    for (below, n) in (0..).zip(1..=DEPTH) {
        source += &format!(
            "#[inline(never)] fn f{n}(a: &[u32], v: u32) -> u32 {{
                if v & {n} == 7 {{ v }} else {{ f{below}(a, v ^ a[{n}]).wrapping_mul({n} * 2 + 1) }}
            }}\n"
        );
    }
    source += &format!(
        "#[dcompute::kernel] pub fn chain(a: &[u32], #[item] x: &mut u32) {{ *x = f{DEPTH}(a, *x) }}"
    );
    project.write("kernels/src/lib.rs", source);
    project.write("ir/.keep", "");
    project.tool(&["build"]).env("DCOMPUTE_DUMP_IR", project.path("ir")).passes();
    let functions =
        |pass| project.read(&format!("ir/chain.{pass}.ll")).matches("\ndefine ").count();
    assert!(functions("simplify") > DEPTH / 32, "{} functions", functions("simplify"));
    assert_eq!(functions("inline"), 1);
}

#[test]
fn a_killed_build_keeps_the_kernels_that_it_has_finished() {
    let project = Project::built();
    let cache = project.targets().join("dcompute/modules");
    fs::remove_dir_all(&cache).unwrap();
    // The compiler stalls in `saxpy`, as nothing reads the pipe to which it dumps that kernel.
    project.write("ir/.keep", "");
    project.command("mkfifo", &["ir/saxpy.optimize.ll"]).passes();
    let mut build = project.tool(&["build", "--jobs=2"]);
    build.env("DCOMPUTE_DUMP_IR", project.path("ir")).stderr(Stdio::null());
    let mut build = build.spawn().unwrap();
    let is_written = |file: &std::path::PathBuf| fs::metadata(file).unwrap().len() > 0;
    let has_entry = || cache.exists() && files_in(&cache).iter().any(is_written);
    let is_cached = (0..1200).any(|_| {
        std::thread::sleep(Duration::from_millis(100));
        has_entry()
    });
    assert!(build.try_wait().unwrap().is_none(), "the build did not stall");
    build.kill().and_then(|()| build.wait()).unwrap();
    assert!(is_cached, "`count_above` never reached the cache");
    let printed = project.tool(&["build", "--verbose"]).passes();
    assert_eq!(statuses(&printed, "Lowering"), ["kernels::saxpy"]);
}
