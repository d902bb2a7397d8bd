//! The limits, features and losses that no device at hand has, on a driver that only keeps notes.

use super::call::{Step, steps};
use super::*;
use crate::command::{Command, Origin};
use crate::engine::*;
use crate::generated::{Embedded, Native, Program};
use crate::{Backend, Device, Error, cpu::Cpu};
use dcompute_manifest::{self as manifest, FORMAT, Manifest};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};

const MEMORY_BYTES: usize = 64 << 20;

/// It leaves all but dispatches to the CPU back end.
struct Small {
    abilities: Abilities,
    grids: Sender<[u32; 3]>,
    is_lost: Arc<AtomicBool>,
    allocated: AtomicUsize,
}

struct SmallQueue(Box<dyn Queue>, Sender<[u32; 3]>, Arc<AtomicBool>);

impl Driver for Small {
    fn allocate(&self, size: usize, placement: Placement) -> Result<Allocation> {
        let within = |sum: usize| Some(sum + size).filter(|&sum| sum <= MEMORY_BYTES);
        let refusal = Error::OutOfMemory { bytes: 0, code: Some(-2) };
        self.allocated.try_update(Relaxed, Relaxed, within).map_err(|_| refusal)?;
        Allocation::on_host(size, placement)
    }
    unsafe fn free(&self, allocation: Allocation) {
        self.allocated.fetch_sub(allocation.size, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { allocation.free_on_host() }
    }
    fn create_image(&self, _: &ImageSpec) -> Result<Arc<dyn NativeImage>> {
        unreachable!("no test has an image")
    }
    fn new_queue(&self, role: Role) -> Result<Box<dyn Queue>> {
        Ok(Box::new(SmallQueue(
            Cpu::new().new_queue(role)?,
            self.grids.clone(),
            self.is_lost.clone(),
        )))
    }
    fn copies_any_host_memory(&self) -> bool {
        false
    }
}

impl Queue for SmallQueue {
    unsafe fn run(&mut self, command: &Command, origin: Origin) -> Result<()> {
        let Command::Dispatch(call) = command else {
            // SAFETY: the caller's promise.
            return unsafe { self.0.run(command, origin) };
        };
        self.2.fetch_or(call.code.name == "fatal", Relaxed);
        steps(command, origin, |step| {
            let Step::Dispatch(dispatch) = step else { unreachable!("no kernel has constants") };
            self.1.send(dispatch.grid).unwrap();
            Ok(())
        })
    }
    fn mark(&mut self) -> Result<Arc<dyn Marker>> {
        let lost =
            Error::DeviceLost { backend: Backend::Vulkan, code: -4, reason: "it hung".into() };
        if self.2.swap(false, Relaxed) { Err(lost) } else { self.0.mark() }
    }
    fn hold_until(&mut self, marker: &Arc<dyn Marker>) -> Result<()> {
        self.0.hold_until(marker)
    }
    fn stamp(&mut self) -> Result<Arc<dyn Stamp>> {
        self.0.stamp()
    }
}

impl Module for () {
    fn entry(self: Arc<Self>, _: &Variant) -> Result<Arc<Opaque>> {
        Ok(self)
    }
}

impl GpuDriver for Small {
    fn abilities(&self) -> &Abilities {
        &self.abilities
    }
    fn load(&self, code: &[u8], _: &str, _: Option<&manifest::Module>) -> Result<Arc<dyn Module>> {
        let refusal =
            Error::Driver { backend: Backend::Vulkan, code: Some(222), reason: "too new".into() };
        if code == b"too new" { Err(refusal) } else { Ok(Arc::new(())) }
    }
    fn is_too_new(&self, error: &Error) -> bool {
        matches!(error, Error::Driver { code: Some(222), .. })
    }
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
        target: Target::Vulkan { minor: 3 },
        lacks: vec![Need::Float64],
        max_grid: [10; 3],
    };
    let (grids, dispatched) = channel();
    let driver = Small { abilities, grids, is_lost: Arc::default(), allocated: 0.into() };
    let engine = Engine::Gpu(Gpu::new(Arc::new(driver)).into());
    (Device::with_engine(properties, engine).unwrap(), dispatched)
}

fn launch(device: &Device, name: &str, change: impl FnOnce(&mut manifest::Kernel)) -> Result<()> {
    let target = Target::Vulkan { minor: 2 };
    let module = dcompute_manifest::Module {
        guard: None,
        target,
        file: "k".into(),
        shared_bytes: 0,
        dynamic_shared_bytes: 0,
        tensor_maps: Vec::new(),
        private_bytes: 0,
        scratch_bytes: 0,
        fusible_operations: 0,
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
    let embedded = Embedded {
        manifest: manifest.unwrap().leak(),
        files: &[("k", b""), ("new", b"too new")],
        natives,
    };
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
        assert!(matches!(error, Some(Error::DeviceLost { code: -4, .. })), "{error:?}");
    }
}

#[test]
fn the_pool_gives_memory_back_before_it_reports_none_left() {
    let (device, _dispatched) = small_device();
    drop([1, 2, 3].map(|size| device.zeros::<u8>(size << 20).unwrap()));
    assert_eq!(device.memory_usage().idle, 6 << 20);
    let large = device.zeros::<u8>(60 << 20).unwrap();
    let error = device.zeros::<u8>(5 << 20).unwrap_err();
    assert!(
        matches!(error, Error::OutOfMemory { bytes, code: Some(-2) } if bytes == 5 << 20),
        "{error}"
    );
    drop(large);
    device.zeros::<u8>(5 << 20).unwrap();
}

#[test]
fn an_older_module_is_tried_if_the_driver_cannot_read_the_newest() {
    let (device, dispatched) = small_device();
    let add_newer = |kernel: &mut manifest::Kernel| {
        kernel.modules.push(manifest::Module { file: "new".into(), ..kernel.modules[0].clone() });
        kernel.modules[1].target = Target::Vulkan { minor: 3 };
    };
    launch(&device, "k", add_newer).unwrap();
    assert_eq!(dispatched.try_iter().count(), 3);
    let error = launch(&device, "k", |kernel| kernel.modules[0].file = "new".into());
    assert_eq!(error.unwrap_err().to_string(), "the vulkan driver failed: too new");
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
        refusal(|k| k.modules[0].target = Target::Vulkan { minor: 4 })
            .contains("build for the target `spirv-vulkan:1.3`")
    );
    assert!(
        refusal(|k| k.modules[0].target = Target::DEFAULTS[0])
            .contains("no module that Small runs")
    );
    assert_eq!(dispatched.try_iter().count(), 0);
}
