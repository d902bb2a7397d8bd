//! The limits, features and losses that no device at hand has, on a driver that only keeps notes.

use super::*;
use crate::generated::{Embedded, Native, Program};
use crate::{Backend, Device, Error, cpu::Cpu};
use dcompute_manifest::{self as manifest, FORMAT, Manifest};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

struct Small {
    abilities: Abilities,
    grids: Sender<[u32; 3]>,
    is_lost: bool,
}

impl Small {
    fn health(&self) -> Result<()> {
        let lost = Error::Driver { backend: Backend::Vulkan, reason: "the device is lost".into() };
        if self.is_lost { Err(lost) } else { Ok(()) }
    }
}

/// Defines methods that no test reaches.
macro_rules! unused {
    ($($($word:ident)+ ($($ty:ty),*) $(-> $result:ty)?;)*) => {
        $($($word)+ (&mut self, $(_: $ty),*) $(-> $result)? { unreachable!() })*
    };
}

impl Memory for Small {
    fn allocate(&mut self, _: usize, _: Placement) -> Result<Allocation> {
        self.health().map(|()| Allocation { address: 256, host: std::ptr::null_mut() })
    }
    fn free(&mut self, _: u64, _: usize) {}
    unsafe fn read(&mut self, _: StreamId, _: u64, to: &mut Bytes) -> Result<()> {
        to.fill(MaybeUninit::new(0));
        self.health()
    }
    unused! {
        unsafe fn write(StreamId, u64, &Bytes) -> Result<()>;
        unsafe fn copy(StreamId, u64, u64, usize) -> Result<()>;
        unsafe fn fill(StreamId, u64, usize, u32) -> Result<()>;
    }
}

impl Streams for Small {
    fn wait(&mut self, _: StreamId) -> Result<()> {
        self.health()
    }
    unused! {
        fn add_stream() -> Result<()>;
        fn record(StreamId) -> Result<u64>;
        fn hold_until(StreamId, u64) -> Result<()>;
        fn is_reached(u64) -> Result<bool>;
        fn time_between(u64, u64) -> Result<Duration>;
        fn forget(u64);
    }
}

impl Images for Small {
    unused! {
        fn create_image(&ImageSpec) -> Result<u64>;
        fn destroy_image(u64);
        unsafe fn copy_image(StreamId, u64, u64, Direction) -> Result<()>;
    }
}

impl Driver for Small {
    fn abilities(&self) -> &Abilities {
        &self.abilities
    }
    fn load(&mut self, _: &[u8], entry: &str) -> Result<usize> {
        self.is_lost |= entry == "fatal";
        Ok(0)
    }
    unsafe fn dispatch(&mut self, _: usize, dispatch: Dispatch) -> Result<()> {
        self.grids.send(dispatch.grid).unwrap();
        Ok(())
    }
    fn image_argument(&self, _: u64, _: usize) -> u64 {
        unreachable!()
    }
    unused! { fn constant_bank(usize, &str) -> Result<Option<u64>>; }
}

fn small_device() -> (Device, Receiver<[u32; 3]>) {
    let properties = Properties {
        name: "Small".into(),
        max_block: [128, 128, 64],
        max_threads: 128,
        max_shared_bytes: 16384,
        ..Cpu::properties()
    };
    let abilities = Abilities {
        target: Target::Vulkan { minor: 2 },
        lacks: vec![Need::Float64],
        max_grid: [10; 3],
    };
    let (grids, dispatched) = channel();
    let gpu = Gpu::start(Small { abilities, grids, is_lost: false }, &properties).unwrap();
    (Device::with_engine(properties, Box::new(gpu)), dispatched)
}

fn launch(device: &Device, name: &str, change: impl FnOnce(&mut manifest::Kernel)) -> Result<()> {
    let target = Target::Vulkan { minor: 2 };
    let module = dcompute_manifest::Module {
        guard: None,
        target,
        file: "k".into(),
        shared_bytes: 0,
        private_bytes: 0,
        scratch_bytes: 0,
        items_per_thread: std::num::NonZeroU32::MIN,
        needs: [].into(),
        constants: None,
    };
    let mut kernel = manifest::Kernel {
        name: name.into(),
        entry: name.into(),
        block: Some([64, 1, 1]),
        cooperates: false,
        far_off_in_std: None,
        parameters: vec![],
        panics: Default::default(),
        modules: vec![module],
    };
    change(&mut kernel);
    let manifest =
        serde_json::to_string(&Manifest { format: FORMAT, kernels: vec![kernel], data: vec![] });
    let natives = vec![Native::test(|_| {})].leak();
    let embedded = Embedded { manifest: manifest.unwrap().leak(), files: &[("k", &[])], natives };
    // SAFETY: the kernel has no parameters.
    unsafe { Program::load(device, Box::leak(embedded.into()))?.launch(0, (64 * 25).into(), []) }
}

#[test]
fn a_missing_feature_refuses_that_kernel_by_name_and_others_still_run() {
    let (device, dispatched) = small_device();
    let error =
        launch(&device, "precise", |kernel| kernel.modules[0].needs = [Need::Float64].into());
    let expected = "cannot launch kernel `precise`: it needs `f64` arithmetic, which Small lacks";
    assert_eq!(error.unwrap_err().to_string(), expected);
    launch(&device, "plain", |kernel| kernel.modules[0].needs = [Need::Storage8].into()).unwrap();
    assert_eq!(Vec::from_iter(dispatched.try_iter()), [[10, 1, 1], [10, 1, 1], [5, 1, 1]]);
}

#[test]
fn a_launch_goes_out_in_parts_that_fit_the_scratch_memory() {
    let (device, dispatched) = small_device();
    launch(&device, "k", |kernel| kernel.modules[0].scratch_bytes = 1 << 20).unwrap();
    assert_eq!(Vec::from_iter(dispatched.try_iter().map(|[x, ..]| x)), [8, 8, 8, 1]);
    let error = launch(&device, "k", |kernel| kernel.modules[0].scratch_bytes = 16 << 20);
    assert!(error.unwrap_err().to_string().contains("a block has 1073741824 bytes of locals"));
}

#[test]
fn a_lost_device_gives_errors_and_drops_quietly() {
    let (device, _dispatched) = small_device();
    let buffer = device.zeros::<u32>(4).unwrap();
    launch(&device, "fatal", |_| {}).unwrap();
    for error in [buffer.to_vec().err(), device.synchronize().err(), device.zeros::<u8>(1).err()] {
        assert_eq!(error.unwrap().to_string(), "the vulkan driver failed: the device is lost");
    }
}

#[test]
fn sizes_past_the_limits_are_named_before_any_launch() {
    let (device, dispatched) = small_device();
    let refusal =
        |change: fn(&mut manifest::Kernel)| launch(&device, "k", change).unwrap_err().to_string();
    assert!(
        refusal(|k| k.block = Some([16, 16, 1]))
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
