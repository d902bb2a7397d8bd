//! Runs on a mock of NVIDIA's driver. A process has one driver, so these tests have a program of
//! their own.
#![cfg(all(feature = "cuda", target_os = "linux"))]

use dcompute_runtime::{Backend, Device, Error};
use libloading::Library;
use std::{path::Path, process::Command, sync::OnceLock};

static DRIVER: OnceLock<Library> = OnceLock::new();

fn mock_device() -> Device {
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
    let error = device.zeros::<u8>(32 << 20).unwrap_err();
    assert!(matches!(error, Error::OutOfMemory { bytes, code: Some(2), .. } if bytes == 32 << 20));
    assert_eq!(
        device.surface_1d::<u32>([4]).unwrap_err().to_string(),
        "the cuda driver failed: operation not supported (CUDA_ERROR_NOT_SUPPORTED)"
    );
}

#[test]
fn a_fault_that_ends_the_context_loses_the_device_for_every_later_call() {
    let device = mock_device();
    let mut buffer = device.zeros::<u32>(4).unwrap();
    for error in [buffer.fill(0xdead).err(), buffer.to_vec().err(), device.zeros::<u8>(1).err()] {
        assert!(matches!(error, Some(Error::DeviceLost { code: 700, .. })), "{error:?}");
    }
}

#[test]
fn the_callers_context_stays_current() {
    let device = mock_device();
    let driver = DRIVER.get().unwrap();
    // SAFETY: the types are the mock's, which takes any number for a context.
    let (get, set) = unsafe {
        let get = driver.get::<extern "C" fn(&mut usize) -> i32>(b"cuCtxGetCurrent").unwrap();
        (get, driver.get::<extern "C" fn(usize) -> i32>(b"cuCtxSetCurrent").unwrap())
    };
    for context in [0, 5] {
        set(context);
        assert_eq!(device.upload(&[1u8, 2, 3]).unwrap().to_vec().unwrap(), [1, 2, 3]);
        let mut current = 1;
        assert_eq!((get(&mut current), current), (0, context));
    }
}
