//! Marks lavapipe as a portability driver, as MoltenVK's manifest marks it. A process reads the
//! manifests once, so this test has a program of its own.
#![cfg(all(feature = "vulkan", target_os = "linux"))]

use dcompute_runtime::{Backend, Device};
use std::{env, fs, path::Path};

#[test]
fn a_portability_driver_is_listed_and_opens() {
    let lavapipe = env::var("LAVAPIPE").expect("`source scripts/environment.sh` sets `LAVAPIPE`");
    let manifest = serde_json::json!({
        "file_format_version": "1.0.1",
        "ICD": { "api_version": "1.3.0", "is_portability_driver": true, "library_path": lavapipe },
    });
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("portability-driver.json");
    fs::write(&path, manifest.to_string()).unwrap();
    // SAFETY: no other thread reads the environment.
    unsafe { env::set_var("VK_DRIVER_FILES", path) };

    let device = Device::new(Backend::Vulkan).unwrap();
    assert_eq!(device.upload(&[1u32, 2, 3]).unwrap().to_vec().unwrap(), [1, 2, 3]);
}
