//! The limits and features that no device at hand lacks, on a driver that only keeps notes.

use super::*;
use dcompute_abi::manifest;
use std::sync::mpsc::{Receiver, Sender, channel};

struct Small {
    properties: Properties,
    grids: Sender<[u32; 3]>,
}

impl Queue for Small {
    fn allocate(&mut self, _: usize) -> Result<u64> {
        Ok(256)
    }
    fn free(&mut self, _: u64, _: usize) {}
    unsafe fn write(&mut self, _: u64, _: &Bytes) -> Result<()> {
        Ok(())
    }
    unsafe fn read(&mut self, _: u64, _: &mut Bytes) -> Result<()> {
        Ok(())
    }
    fn wait(&mut self) -> Result<()> {
        Ok(())
    }
}

impl Driver for Small {
    fn properties(&self) -> &Properties {
        &self.properties
    }
    fn load(&mut self, _: &[u8], _: &str) -> Result<usize> {
        Ok(0)
    }
    unsafe fn dispatch(&mut self, _: usize, dispatch: Dispatch) -> Result<()> {
        self.grids.send(dispatch.grid).unwrap();
        Ok(())
    }
}

fn small_device() -> (Box<dyn Engine>, Receiver<[u32; 3]>) {
    let properties = Properties {
        name: "Small".into(),
        target: Target::Vulkan { minor: 2 },
        lacks: vec![Need::Float64],
        max_block: [128, 128, 64],
        max_threads: 128,
        max_shared_bytes: 16384,
        max_grid: [10; 3],
    };
    let (grids, dispatched) = channel();
    (Gpu::start(Small { properties, grids }).unwrap().1, dispatched)
}

fn launch(
    engine: &mut dyn Engine,
    name: &str,
    change: impl FnOnce(&mut manifest::Kernel),
) -> Result<()> {
    let target = Target::Vulkan { minor: 2 };
    let module =
        Module { target, file: "k".into(), shared_bytes: 0, needs: [].into(), constants: None };
    let mut description = manifest::Kernel {
        name: name.into(),
        entry: name.into(),
        block: [64, 1, 1],
        has_barrier: false,
        parameters: vec![],
        panics: Default::default(),
        modules: vec![module],
    };
    change(&mut description);
    let identity = (name.as_ptr().addr(), 0);
    let kernel = Arc::new(Kernel { identity, description, files: &[("k", &[])], native: |_| {} });
    // SAFETY: the kernel has no parameters.
    unsafe { engine.launch(&kernel, [64 * 25, 1, 1], &[]) }
}

#[test]
fn a_missing_feature_refuses_that_kernel_by_name_and_others_still_run() {
    let (mut engine, dispatched) = small_device();
    let error =
        launch(&mut *engine, "precise", |kernel| kernel.modules[0].needs = [Need::Float64].into());
    let expected = "cannot launch kernel `precise`: it needs `f64` arithmetic, which Small lacks";
    assert_eq!(error.unwrap_err().to_string(), expected);
    launch(&mut *engine, "plain", |kernel| kernel.modules[0].needs = [Need::Storage8].into())
        .unwrap();
    assert_eq!(Vec::from_iter(dispatched.try_iter()), [[10, 1, 1], [10, 1, 1], [5, 1, 1]]);
}

#[test]
fn situation_3_sizes_past_the_limits_are_named_before_any_launch() {
    let (mut engine, dispatched) = small_device();
    let mut refusal = |change: fn(&mut manifest::Kernel)| {
        launch(&mut *engine, "k", change).unwrap_err().to_string()
    };
    assert!(
        refusal(|k| k.block = [16, 16, 1])
            .contains("block of [16, 16, 1] threads is past the limit of Small: 128")
    );
    assert!(
        refusal(|k| k.modules[0].shared_bytes = 20000)
            .contains("20000 bytes of shared memory, and Small has 16384")
    );
    assert!(
        refusal(|k| k.modules[0].target = Target::Vulkan { minor: 3 })
            .contains("build for the target `spirv-vulkan:1.2`")
    );
    assert!(
        refusal(|k| k.modules[0].target = Target::DEFAULTS[0])
            .contains("no module that Small runs")
    );
    assert_eq!(dispatched.try_iter().count(), 0);
}
