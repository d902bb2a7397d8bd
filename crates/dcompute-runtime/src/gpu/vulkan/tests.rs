//! Has a driver compile modules without running them. `scripts/slow/drivers` does that on Mesa's
//! drivers for GPUs that are not there.

use super::{Vulkan, pipelines::Shader};
use crate::gpu::{Discover, GpuDriver, Module, Variant};
use dcompute_manifest::target::Target;
use dcompute_manifest::{Kernel, Manifest, Module as Description};
use std::{env, fs, path::Path, sync::Arc};

fn kernels_in(folder: &Path) -> impl Iterator<Item = Kernel> {
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let manifests = files.filter(|file| file.extension().is_some_and(|end| end == "json"));
    manifests.flat_map(|file| {
        serde_json::from_slice::<Manifest>(&fs::read(file).unwrap()).unwrap().kernels
    })
}

fn is_wanted(kernel: &Kernel) -> bool {
    let names_it =
        |variable| env::var(variable).ok().map(|list| list.split(',').any(|it| it == kernel.name));
    names_it("ONLY_KERNELS") != Some(false) && names_it("SKIPPED_KERNELS") != Some(true)
}

#[test]
#[ignore = "`scripts/slow/drivers` runs it"]
fn the_driver_compiles_every_module_that_the_device_has_the_features_for() {
    let device = Vulkan::list().unwrap().remove(0);
    assert!(device.name.contains(&env::var("EXPECTED_DEVICE").unwrap()), "{}", device.name);
    let vulkan = Vulkan::open(device.index).unwrap();
    let (mut compiled, mut refused) = (0, 0);
    for folder in env::split_paths(&env::var_os("MODULE_FOLDERS").unwrap()) {
        for kernel in kernels_in(&folder).filter(is_wanted) {
            let lacks_features = |module: &&Description| {
                module.needs.iter().any(|need| vulkan.abilities().lacks.contains(need))
            };
            // A tile kernel's last module is the one for cooperative matrices.
            let mut modules = kernel
                .modules
                .iter()
                .filter(|it| it.target == Target::Vulkan { minor: 2 } && it.guard.is_none());
            let Some(module) = modules.rfind(|module| !lacks_features(module)) else {
                refused += 1;
                continue;
            };
            let variant = Variant::of(&kernel, kernel.block.unwrap_or([64, 1, 1]), 1024);
            let threads: u32 = variant.block.iter().product();
            if threads > device.max_threads || module.shared_bytes > device.max_shared_bytes {
                refused += 1;
                continue;
            }
            // If the driver crashes, this is the last line.
            println!("compiling {}", module.file);
            let code = fs::read(folder.join(&module.file)).unwrap();
            let shader =
                Shader::new(vulkan.context, &code, &kernel.entry, Some(module), Some(1 << 32));
            Arc::new(shader.unwrap()).entry(&variant).unwrap();
            compiled += 1;
        }
    }
    println!("{} compiled {compiled} modules, and lacks what {refused} others need", device.name);
    assert!(compiled > 4 * refused, "the runtime would refuse too many kernels");
}
