//! What an application gets from each choice of cargo features.

use dcompute_runtime::{Backend, Device, Error};

#[test]
fn a_back_end_says_how_to_get_it_exactly_when_it_is_compiled_out() {
    for (backend, is_compiled, target) in [
        (Backend::Cuda, cfg!(feature = "cuda"), "`nvptx64`"),
        (Backend::Vulkan, cfg!(feature = "vulkan"), "`spirv-vulkan`"),
        (Backend::OpenCl, cfg!(feature = "opencl"), "`spirv-opencl`"),
    ] {
        let reason = match Device::new(backend) {
            Err(Error::Unavailable { reason, .. }) => reason,
            other => other.map(|_| String::new()).unwrap(),
        };
        let advises = reason.contains(target) && reason.contains(&format!("feature `{backend}`"));
        assert_eq!(advises, !is_compiled, "{backend}: {reason}");
        assert!(is_compiled || Device::list().iter().all(|device| device.backend != backend));
    }
    assert_eq!(Device::new(Backend::Cpu).unwrap().backend(), Backend::Cpu);
}

/// Cargo unifies features, and those of cudarc exclude each other. So an application can choose its
/// own only if we do not depend on cudarc at all.
#[cfg(target_os = "linux")]
#[test]
fn an_application_is_free_to_choose_the_features_of_cudarc() {
    let mut tree = std::process::Command::new(env!("CARGO"));
    tree.args(["tree", "--all-features", "--edges=normal,build", "--prefix=none"]);
    let output = tree.current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
    let packages = String::from_utf8(output.stdout).unwrap();
    assert!(packages.contains("libloading"), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(!packages.contains("cudarc"), "{packages}");
}
