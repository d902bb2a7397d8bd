//! Runs on a mock of NVIDIA's driver. A process has one driver, so these tests have a program of
//! their own.
#![cfg(all(feature = "cuda", target_os = "linux"))]

use dcompute_runtime::{Backend, Device, Error};
use libloading::Library;
use std::{path::Path, process::Command, sync::OnceLock};

fn mock_device() -> Device {
    static DRIVER: OnceLock<Library> = OnceLock::new();
    DRIVER.get_or_init(|| {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cuda_driver/driver.c");
        let driver = Path::new(env!("CARGO_TARGET_TMPDIR")).join("libmock-cuda.so");
        let mut compiler = Command::new("cc");
        // Once it is loaded, the runtime finds it by this name.
        compiler.args(["-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-o"]);
        assert!(compiler.args([&driver, &source]).status().unwrap().success());
        // SAFETY: the mock runs no code when it is loaded.
        unsafe { Library::new(driver) }.unwrap()
    });
    Device::new(Backend::Cuda).unwrap()
}

#[test]
fn an_old_device_is_listed_as_unusable() {
    assert_eq!(mock_device().name(), "New");
    assert_eq!(Device::unusable(Backend::Cuda), ["Old is older than sm_75"]);
}

#[test]
fn unified_memory_is_pinned_where_managed_memory_would_crash() {
    // The mock refuses managed memory.
    assert_eq!(mock_device().unified::<u32>(3).unwrap().host().unwrap(), [0; 3]);
}

#[test]
fn the_drivers_errors_are_named() {
    let device = mock_device();
    assert!(matches!(device.zeros::<u8>(32 << 20), Err(Error::OutOfMemory { .. })));
    assert_eq!(
        device.upload(&[1u32]).unwrap_err().to_string(),
        "the cuda driver failed: operation not supported (CUDA_ERROR_NOT_SUPPORTED)"
    );
}
