use crate::project::{Outcome, Project};
use serde_json::Value;

const APP: &str = r#"
use gpu::runtime::{Device, Launch, Result};

fn main() -> Result<()> {
    let device = Device::best()?;
    let (kernels, length) = (gpu::Kernels::load(&device)?, 1 << 20);
    let (x, mut y) = (device.upload(&vec![1.0; length])?, device.zeros(length)?);
    let twice = device.record(|stream| {
        (0..2).try_for_each(|_| kernels.saxpy(Launch::threads(length).stream(stream), 2.0, &x, &mut y))
    })?;
    twice.run()?;
    twice.run_on(&device.new_stream()?)?;
    kernels.saxpy(length, 2.0, &x, &mut y)?;
    assert_eq!(y.to_vec()?[0], 10.0);
    std::process::exit(std::env::args().len() as i32 - 1)
}
"#;

#[test]
fn each_kernel_and_copy_is_counted_and_traced() {
    check(&["cpu", "vulkan"], &[]);
}

#[test]
#[ignore = "it builds the runtime again, for OpenCL"]
fn opencl_is_profiled_too() {
    check(&["opencl"], &["--target=spirv-opencl"]);
}

fn check(backends: &[&str], targets: &[&str]) {
    let project = Project::new();
    project.write("app/src/main.rs", APP);
    let profile = |trace| project.tool(&[&["profile", "--trace", trace][..], targets].concat());
    for backend in backends {
        let printed = profile("trace.json").env("DCOMPUTE_BACKEND", backend).passes();
        let rows = printed.lines().map(|line| Vec::from_iter(line.split_whitespace()));
        let rows =
            Vec::from_iter(rows.filter(|row| row.first().is_some_and(|it| it.ends_with('%'))));
        let count =
            |name: &str| rows.iter().find(|row| row[4..].join(" ") == name).expect(&printed)[2];
        assert_eq!(["saxpy", "[write] 4.00 MiB", "[read] 4.00 MiB"].map(count), ["5", "1", "1"]);
        let shares = rows.iter().map(|row| row[0].trim_end_matches('%').parse::<f64>().unwrap());
        assert!((shares.sum::<f64>() - 100.0).abs() < 0.5, "{printed}");

        let trace: Value = serde_json::from_str(&project.read("trace.json")).unwrap();
        let events = trace["traceEvents"].as_array().unwrap();
        let launches = Vec::from_iter(events.iter().filter(|event| event["name"] == "saxpy"));
        assert_eq!(launches.iter().filter(|launch| launch["tid"] == 1).count(), 3);
        assert!(launches.len() == 5 && launches.iter().all(|it| it["dur"].as_f64() > Some(0.0)));
    }
    profile("trace.json").arg("fail").fails_with(&["saxpy"]);
    profile("absent/trace.json").fails_with(&["cannot write the trace to `absent/trace.json`"]);
}
