//! Lists the devices of a mock OpenCL loader. A process has one loader, so this is a test of its own.
#![cfg(all(feature = "opencl", target_os = "linux"))]

use dcompute_runtime::{Backend, Device};
use std::{path::Path, process::Command};

#[test]
fn a_device_that_takes_no_spirv_is_listed_as_unusable() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/opencl_devices/loader.c");
    let loader = Path::new(env!("CARGO_TARGET_TMPDIR")).join("libmock-opencl.so");
    let built =
        Command::new("cc").args(["-shared", "-fPIC", "-o"]).args([&loader, &source]).status();
    assert!(built.unwrap().success());
    // SAFETY: no other thread reads the environment.
    unsafe { std::env::set_var("OPENCL_DYLIB_PATH", loader) };

    let usable = Device::list().into_iter().filter(|device| device.backend == Backend::OpenCl);
    assert_eq!(Vec::from_iter(usable.map(|device| device.name)), ["New"]);
    assert_eq!(Device::unusable(Backend::OpenCl), ["Old takes no SPIR-V"]);
}
