use crate::project::{Outcome, Project};

const FAULTS: &str = r#"#![no_std]
use dcompute::prelude::*;

#[kernel(block = 4)]
pub fn blocks_collide(out: Global<u32>) {
    out.store(local_index(), 1);
}

#[dcompute::test(block = 32)]
fn missing_barrier() {
    let cells = shared!([[u32; 2]; 32]);
    cells.store(local_index(), [1, 2]);
    barrier();
    let other = cells.load([31 - local_index(), 1]);
    cells.store(local_index(), [other; 2]);
}

#[dcompute::test(block = 32)]
fn subgroup_barrier_is_not_enough() {
    let cells = shared!([u32; 32]);
    cells.store(local_index(), 1);
    subgroup::barrier();
    cells.load(local_index() % subgroup::size());
}

#[dcompute::test(block = 4)]
#[should_panic]
fn unwritten() {
    assert!(shared!([u8; 4]).load(local_index()) == 77);
}

#[dcompute::test(block = 4)]
fn early_return() {
    if local_index() < 3 {
        barrier();
    }
}

#[dcompute::test(block = 4)]
fn two_barriers() {
    if local_index() == 0 {
        barrier();
    } else {
        barrier();
    }
}

#[dcompute::test(block = 4)]
#[should_panic(expected = "another lane of the subgroup waits elsewhere")]
fn the_cpu_refuses_a_sum_that_only_some_lanes_reach() {
    if local_index() == 0 {
        subgroup::sum(1);
    }
    barrier();
}
"#;

const APP: &str = r#"
fn main() {}

#[test]
fn global_race() -> gpu::runtime::Result<()> {
    let device = gpu::runtime::Device::best()?;
    gpu::Kernels::load(&device)?.blocks_collide(8, &mut device.zeros(4)?)?;
    device.synchronize()
}
"#;

#[test]
fn a_planted_fault_of_each_kind_is_found_with_its_lines() {
    let project = Project::new();
    project.write("kernels/src/lib.rs", FAULTS);
    project.write("app/src/main.rs", APP);
    project.tool(&["test"]).passes();
    let report = project
        .tool(&["test", "--sanitize"])
        .fails_with(&["1 passed; 5 failed", "tests failed on cpu"]);
    let report = report.replace("kernels/src/lib.rs:", "").replace(", 0, 0]", "]");
    for finding in [
        "data race on global memory: thread [0] writes at 6:9, and thread [4] writes at 6:9",
        "data race on shared memory: thread [15] writes at 15:11, and thread [16] reads at 14:23",
        "data race on shared memory: thread [0] writes at 21:11, and thread [16] reads at 23:11",
        "read of unwritten shared memory: thread [0] reads at 29:30",
        "only some threads reach: thread [0] waits at 35:9, and thread [3] has returned",
        "only some threads reach: thread [0] waits at 42:9, and thread [1] waits at 44:9",
    ] {
        assert!(report.contains(finding), "`{finding}` is not in:\n{report}");
    }
}
