use gpu::runtime::Device;
use std::process::Command;

#[test]
fn the_app_prints_ok_and_the_validation_layer_is_silent() {
    let backend = Device::best().unwrap().backend().to_string();
    let output = Command::new(env!("CARGO_BIN_EXE_tiles-contract"))
        .env("VK_KHRONOS_VALIDATION_REPORT_FLAGS", "error,warn,info")
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{output:?}");
    assert!(
        printed.ends_with(&format!("ok on {backend}\n")),
        "{printed}"
    );
    assert!(!printed.contains("Validation Error"), "{printed}");
    assert!(!printed.contains("Validation Warning"), "{printed}");
    // The loader ignores a layer that it cannot find, so silence alone would prove nothing.
    if backend == "vulkan" && std::env::var_os("VK_INSTANCE_LAYERS").is_some() {
        assert!(printed.contains("Validation Layer Active"), "{printed}");
    }
}
