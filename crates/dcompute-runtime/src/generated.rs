//! What generated host crates call. Users commit those, so this must keep working for every
//! released format.

mod parallel;
mod proofs;
mod tiles;

use crate::engine::bytes_of;
use crate::kernel::{Input, Kernel, Shape};
use crate::timeline::{Access, MAIN_STREAM, UsageId};
use crate::{Buffer, Device, Error, Launch, Result, Slice, Stream, Surface, Texture, image::Image};
use crate::{resource::Resource, stream::Target};
use dcompute::__private::{Entry, Form, ParameterRecord};
use dcompute_abi::{image::ImageType, launch::SHARED_GRANULE, record::ParameterKind};
use dcompute_manifest::{FORMAT, Manifest, Need, Parameter, constant_capacity};
use serde_json::Value;
use std::collections::{BTreeMap, btree_map};
use std::sync::{Arc, Mutex, OnceLock};

#[allow(
    unused_imports,
    clippy::allow_attributes,
    reason = "it is empty unless a device crate has those types"
)]
pub use dcompute::__private::halves::*;
pub use dcompute::__private::{Atomic, Buffered, ParameterAt, RawArgument, forbid_features};
pub use dcompute_abi::parallel::{Method, Recipe};
pub use parallel::Parallel;
pub use proofs::*;
pub(crate) use tiles::TuningKey;

/// A kernel as the host's compiler built it.
pub struct Native {
    entry: Entry,
    parameters: &'static [ParameterRecord],
    sees_std: bool,
}

impl Native {
    /// The kernel beside which `#[kernel]` put `K`.
    pub const fn of<K: dcompute::__private::Kernel>() -> Self {
        Self { entry: K::entry, parameters: K::PARAMETERS, sees_std: K::SEES_STD }
    }

    /// A `#[dcompute::test]`.
    pub const fn test(entry: Entry) -> Self {
        Self { entry, parameters: &[], sees_std: false }
    }

    fn takes(&self, parameters: &[Parameter]) -> bool {
        fn leaves(records: &'static [ParameterRecord]) -> Vec<&'static ParameterRecord> {
            let own = |it: &'static ParameterRecord| match it.form {
                Form::Leaf => vec![it],
                Form::Optional | Form::Struct | Form::Matrix => leaves(it.parts.as_slice()),
            };
            records.iter().flat_map(own).collect()
        }
        // A leaf's name in the manifest begins with the names of the structs around it.
        let agree = |(native, it): (&&ParameterRecord, &Parameter)| {
            let image = ImageType::unpack(native.image);
            (native.kind, native.size, native.align, image, native.tile)
                == (it.kind, it.size, it.align, it.image, it.tile.unwrap_or_default())
                && it.name.as_bytes().ends_with(native.name.as_slice())
        };
        let native = leaves(self.parameters);
        native.len() == parameters.len() && native.iter().zip(parameters).all(agree)
    }
}

/// All that a host crate embeds for one device crate.
pub struct Embedded {
    /// The JSON manifest.
    pub manifest: &'static str,
    /// Each file that it names.
    pub files: &'static [(&'static str, &'static [u8])],
    /// Each kernel, in its order.
    pub natives: &'static [Native],
}

/// Reads a manifest of any released format.
fn read_manifest(text: &str) -> Result<Manifest, String> {
    // Going through a `Value` takes several times as long.
    if let Ok(manifest @ Manifest { format: FORMAT, .. }) = serde_json::from_str(text) {
        return Ok(manifest);
    }
    let damaged = |error| format!("the host crate's manifest is damaged: {error}");
    let mut json: Value = serde_json::from_str(text).map_err(damaged)?;
    let is_format_1 = json["format"] == 1;
    if is_format_1 {
        let kernels = json["kernels"].as_array().into_iter().flatten();
        let modules = kernels.filter_map(|kernel| kernel["modules"].as_array()).flatten();
        json["data"] = modules.filter_map(|module| module.get("constants")).cloned().collect();
    } else if json["format"] != FORMAT {
        let format = &json["format"];
        return Err(format!("the host crate has format {format}, which this runtime cannot read"));
    }
    let mut manifest: Manifest = serde_json::from_value(json).map_err(damaged)?;
    // Format 1 does not say which modules have fences.
    let modules = manifest.kernels.iter_mut().flat_map(|kernel| &mut kernel.modules);
    modules.filter(|_| is_format_1).for_each(|module| module.needs.extend([Need::DeviceFences]));
    Ok(manifest)
}

/// One argument of a launch.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    input: Input<'a>,
    resource: Option<&'a Arc<Resource>>,
}

impl<'a> Argument<'a> {
    /// Passes `value` by value.
    pub fn value<T: Copy>(value: &'a T) -> Self {
        Self { input: Input::Value(bytes_of(std::slice::from_ref(value))), resource: None }
    }

    /// Passes a buffer.
    pub fn buffer<T>(slice: &'a Slice<T>) -> Self {
        let input = Input::Buffer { address: slice.address(), length: slice.len() };
        Self { input, resource: Some(slice.resource()) }
    }

    /// Passes the buffer of an `Option`. The launch gives an absent one an address.
    pub fn optional<T>(slice: Option<&'a Slice<T>>) -> Self {
        let absent = Self { input: Input::Buffer { address: 0, length: 0 }, resource: None };
        slice.map_or(absent, Self::buffer)
    }

    /// Passes the length of a shared array.
    pub fn shared(length: usize) -> Self {
        Self { input: Input::Shared { offset: 0, length }, resource: None }
    }

    /// Passes a texture.
    pub fn texture<T, const D: usize>(texture: &'a Texture<T, D>) -> Self {
        Self::image(&texture.0)
    }

    /// Passes a surface.
    pub fn surface<T, const D: usize>(surface: &'a Surface<T, D>) -> Self {
        Self::image(&surface.0)
    }

    fn image(Image { native, resource, spec }: &'a Image) -> Self {
        Self { input: Input::Image { image: native, size: spec.size }, resource: Some(resource) }
    }
}

type Kernels = Arc<[Arc<Kernel>]>;

/// The kernels of one device crate, on one device.
#[derive(Clone)]
pub struct Program {
    device: Device,
    kernels: Kernels,
    /// Where work goes that names no stream, unless that is the main one.
    stream: Option<Stream>,
    /// What absent buffers point into. OpenCL takes no address outside an allocation.
    placeholder: Arc<OnceLock<Buffer<u8>>>,
}

impl Embedded {
    /// Reads the manifest once in each process, as nothing in it depends on a device.
    fn kernels(&'static self) -> Result<Kernels> {
        static KNOWN: Mutex<BTreeMap<usize, Kernels>> = Mutex::new(BTreeMap::new());
        let mut known = KNOWN.lock().expect("no holder panics");
        Ok(match known.entry(std::ptr::from_ref(self).addr()) {
            btree_map::Entry::Occupied(entry) => entry.get().clone(),
            btree_map::Entry::Vacant(entry) => entry.insert(self.read_kernels()?).clone(),
        })
    }

    fn read_kernels(&'static self) -> Result<Kernels> {
        let outdated = |reason| Error::Outdated { reason };
        let manifest = read_manifest(self.manifest).map_err(outdated)?;
        let data: Arc<[_]> = manifest.data.into();
        let kernel = |(index, description): (usize, dcompute_manifest::Kernel)| {
            let native =
                self.natives.get(index).filter(|native| native.takes(&description.parameters));
            let differs = || {
                format!(
                    "kernel `{}` has other parameters on the host than in its modules",
                    description.name
                )
            };
            let &Native { entry: native, sees_std, .. } =
                native.ok_or_else(|| outdated(differs()))?;
            let identity = (std::ptr::from_ref(self).addr(), index);
            let (files, data) = (self.files, data.clone());
            Ok(Arc::new(Kernel { identity, description, files, data, native, sees_std }))
        };
        manifest.kernels.into_iter().enumerate().map(kernel).collect()
    }
}

impl Program {
    /// A kernel's module goes to the driver at its first launch.
    pub fn load(device: &Device, embedded: &'static Embedded) -> Result<Self> {
        Ok(Self {
            device: device.clone(),
            kernels: embedded.kernels()?,
            stream: None,
            placeholder: Arc::default(),
        })
    }

    /// The same kernels, whose work goes to `stream` unless it names another.
    pub fn on(&self, stream: &Stream) -> Self {
        Self { stream: Some(stream.clone()), ..self.clone() }
    }

    /// Where work goes that names no stream. `what` is that work, as in "a launch".
    #[inline]
    fn target(&self, what: &str) -> Result<Target<'_>> {
        let Some(stream) = &self.stream else { return self.device.main_target(what) };
        self.device.check_owns("the stream", stream.device()).map_err(Error::invalid)?;
        stream.target(what)
    }

    /// Queues the kernel at `index`.
    ///
    /// # Safety
    /// The arguments must have the kernel's types, and the buffers that it writes must be borrowed
    /// mutably. An `unsafe` kernel's own conditions must hold.
    pub unsafe fn launch<const N: usize>(
        &self,
        index: usize,
        launch: Launch,
        arguments: [Argument; N],
    ) -> Result<()> {
        let mut inputs = arguments.each_ref().map(|argument| argument.input);
        // SAFETY: the caller's promise.
        unsafe {
            self.launch_any(
                index,
                &launch,
                None,
                &arguments,
                &mut inputs,
                &mut [(0, Access::Read); N],
            )
        }
    }

    /// [`Self::launch`], compiled once for any number of arguments. `inputs` are those of the arguments, and `uses`
    /// has room for one of each. `block` takes the place of the kernel's own.
    unsafe fn launch_any(
        &self,
        index: usize,
        launch: &Launch,
        block: Option<[u32; 3]>,
        arguments: &[Argument],
        inputs: &mut [Input],
        uses: &mut [(UsageId, Access)],
    ) -> Result<()> {
        let (kernel, scheduler) = (&self.kernels[index], self.device.scheduler());
        let (parameters, block) =
            (&kernel.description.parameters, block.or(kernel.description.block));
        let mut shape = launch.plan(&self.device, block).map_err(|why| kernel.refusal(why))?;
        let target = launch.named_target().unwrap_or_else(|| self.target("a launch"))?;
        let access = |parameter: &Parameter| {
            if parameter.kind.is_writable() { Access::Write } else { Access::Read }
        };
        let (threads, mut used) = (shape.extent.iter().product::<usize>(), 0);
        for ((input, Argument { resource, .. }), parameter) in
            inputs.iter_mut().zip(arguments).zip(parameters)
        {
            let is_plain = match *input {
                Input::Value(_) => continue,
                Input::Buffer { length, .. } if parameter.kind.is_item() => length == threads,
                Input::Buffer { .. } => parameter.kind != ParameterKind::Constant,
                Input::Shared { .. } | Input::Image { .. } => false,
            };
            if !is_plain || resource.is_none_or(|it| !self.device.is(&it.device)) {
                self.complete(input, *resource, parameter, kernel, &mut shape)?;
            }
            if let Some(resource) = resource {
                (uses[used], used) = ((resource.usage, access(parameter)), used + 1);
            }
        }
        if threads == 0 {
            return Ok(());
        }
        match target {
            // SAFETY: the promise of `launch`'s caller, and the checks above.
            Target::Stream(stream) => unsafe {
                scheduler.launch(stream, kernel, shape, inputs, &uses[..used])
            },
            Target::Graph(recording) => {
                let present = arguments
                    .iter()
                    .zip(parameters)
                    .filter_map(|(it, parameter)| Some((it.resource?, access(parameter))));
                recording
                    .add(&[scheduler.prepare(kernel, shape, inputs)?], &Vec::from_iter(present))
            }
        }
    }

    /// Checks an argument that is no plain buffer of this device, and gives an absent buffer an address.
    #[inline(never)]
    fn complete(
        &self,
        input: &mut Input,
        resource: Option<&Arc<Resource>>,
        parameter: &Parameter,
        kernel: &Kernel,
        shape: &mut Shape,
    ) -> Result<()> {
        if let Some(resource) = resource {
            let noun = if parameter.kind.is_buffer() { "buffer" } else { "image" };
            let what = format_args!("the {noun} for `{}`", parameter.name);
            self.device.check_owns(what, &resource.device).map_err(|why| kernel.refusal(why))?;
        } else if let Input::Buffer { address, .. } = input {
            *address = self.placeholder()?.next_multiple_of(parameter.align as u64);
        }
        self.admit(input, parameter, &kernel.description.parameters, shape)
            .map_err(|why| kernel.refusal(why))
    }

    /// The address of an allocation that has room for any parameter's alignment.
    fn placeholder(&self) -> Result<u64> {
        if let Some(buffer) = self.placeholder.get() {
            return Ok(buffer.address());
        }
        let parameters = self.kernels.iter().flat_map(|kernel| &kernel.description.parameters);
        let size = parameters.map(|it| it.align).max().unwrap_or(1);
        let buffer = Buffer::zeros(&self.device, Target::Stream(MAIN_STREAM), size)?;
        Ok(self.placeholder.get_or_init(|| buffer).address())
    }

    /// Checks an argument's size, and gives a shared array its place.
    fn admit(
        &self,
        input: &mut Input,
        Parameter { name, kind, size, .. }: &Parameter,
        all: &[Parameter],
        shape: &mut Shape,
    ) -> Result<(), String> {
        let threads: usize = shape.extent.iter().product();
        match input {
            Input::Buffer { length, .. } if kind.is_item() && *length != threads => Err(format!(
                "the `#[item]` buffer for `{name}` has {length} elements, but the launch has {threads} threads"
            )),
            Input::Buffer { length, .. } if *kind == ParameterKind::Constant => {
                match (*length * size, constant_capacity(all)) {
                    (bytes, most) if bytes > most => Err(format!(
                        "the constants for `{name}` take {bytes} bytes, and the limit is {most}; take them as `&[T]`"
                    )),
                    _ => Ok(()),
                }
            }
            Input::Shared { offset, length } => {
                let bytes =
                    (*length as u128 * *size as u128).next_multiple_of(SHARED_GRANULE as u128);
                let (end, device) = (shape.shared_bytes as u128 + bytes, self.device.properties());
                if end > device.max_shared_bytes as u128 {
                    return Err(format!(
                        "with `{name}` it needs {end} bytes of shared memory, and {} has {}",
                        device.name, device.max_shared_bytes
                    ));
                }
                *offset = std::mem::replace(&mut shape.shared_bytes, end as usize);
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

#[test]
fn a_format_1_manifest_gives_each_module_its_own_data_file() {
    let text = r#"{"format": 1, "kernels": [{
        "name": "k", "entry": "k", "block": null, "cooperates": false, "parameters": [],
        "panics": {"messages": [], "locations": [], "texts": []},
        "modules": [
            {"target": "nvptx64:sm_75", "file": "k.ptx", "items_per_thread": 1, "shared_bytes": 0},
            {"target": "spirv-vulkan:1.2", "file": "k.spv", "items_per_thread": 1, "shared_bytes": 0,
             "constants": {"file": "k.spv.data", "align": 16, "relocations": [8]}}
        ]
    }]}"#;
    let Manifest { kernels, data, .. } = read_manifest(text).unwrap();
    let constants = kernels[0].modules[1].constants.as_ref().unwrap();
    assert_eq!((&*constants.file, constants.offset, data.len()), ("k.spv.data", 0, 1));
    assert_eq!(
        (&*data[0].file, data[0].align, &*data[0].relocations),
        ("k.spv.data", 16, &[8][..])
    );
    assert!(read_manifest(r#"{"format": 3}"#).unwrap_err().contains("format 3"));
}
