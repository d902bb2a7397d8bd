//! Has a driver compile modules without running them. `scripts/slow/drivers` does that on Mesa's
//! drivers for GPUs that are not there.

use super::{Shader, Variant, Vulkan};
use crate::gpu::{Discover, Driver};
use ash::vk::DescriptorType;
use dcompute_abi::record::ParameterKind;
use dcompute_manifest::target::Target;
use dcompute_manifest::{Kernel, Manifest};
use std::{env, fs, path::Path};

/// The pipeline that a launch of `kernel` would ask for.
fn variant(kernel: &Kernel) -> Variant {
    let [width, height, depth] = kernel.block.unwrap_or([64, 1, 1]);
    let (shared_bytes, masks_loads, scratch) = (1024, 0, [0, 1]);
    let [fuses, has_warps, padding] = [0; 3];
    let bindings = (0..).zip(&kernel.parameters).filter_map(|(index, it)| match it.kind {
        ParameterKind::Texture => Some((index, DescriptorType::COMBINED_IMAGE_SAMPLER)),
        ParameterKind::Surface => Some((index, DescriptorType::STORAGE_IMAGE)),
        _ => None,
    });
    Variant {
        constants: Some([
            width,
            height,
            depth,
            shared_bytes,
            masks_loads,
            scratch[0],
            scratch[1],
            fuses,
            has_warps,
            padding,
        ]),
        bindings: bindings.collect(),
    }
}

fn kernels_in(folder: &Path) -> impl Iterator<Item = Kernel> {
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let manifests = files.filter(|file| file.extension().is_some_and(|end| end == "json"));
    manifests.flat_map(|file| {
        serde_json::from_slice::<Manifest>(&fs::read(file).unwrap()).unwrap().kernels
    })
}

#[test]
#[ignore = "`scripts/slow/drivers` runs it"]
fn the_driver_compiles_every_module_that_the_device_has_the_features_for() {
    let device = Vulkan::list().unwrap().remove(0);
    assert!(device.name.contains(&env::var("EXPECTED_DEVICE").unwrap()), "{}", device.name);
    let vulkan = Vulkan::open(device.index).unwrap();
    let (mut compiled, mut refused) = (0, 0);
    for folder in env::split_paths(&env::var_os("MODULE_FOLDERS").unwrap()) {
        for kernel in kernels_in(&folder) {
            let mut modules = kernel.modules.iter();
            let module = modules.find(|it| it.target == Target::Vulkan { minor: 2 }).unwrap();
            let variant = variant(&kernel);
            let threads: u32 = variant.constants.unwrap()[..3].iter().product();
            if module.needs.iter().any(|need| vulkan.abilities().lacks.contains(need))
                || threads > device.max_threads
                || module.shared_bytes > device.max_shared_bytes
            {
                refused += 1;
                continue;
            }
            // If the driver crashes, this is the last line.
            println!("compiling {}", module.file);
            let code = fs::read(folder.join(&module.file)).unwrap();
            Shader::new(vulkan.context, &code, &kernel.entry).unwrap().pipeline(variant).unwrap();
            compiled += 1;
        }
    }
    println!("{} compiled {compiled} modules, and lacks what {refused} others need", device.name);
    assert!(compiled > 4 * refused, "the runtime would refuse too many kernels");
}
