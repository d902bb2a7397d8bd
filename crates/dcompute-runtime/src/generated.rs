//! What generated host crates call. Users commit those, so this must keep working for every
//! released format.

use crate::engine::{Input, Kernel, bytes_of};
use crate::{Device, Error, Launch, Result, Slice};
use dcompute::__private::{Entry, ParameterRecord};
use dcompute_abi::manifest::{FORMAT, Manifest, Parameter};
use std::sync::Arc;

pub use dcompute::__private::{Buffered, ParameterAt};

/// A kernel as the host's compiler built it.
pub struct Native {
    entry: Entry,
    parameters: &'static [ParameterRecord],
}

impl Native {
    /// The kernel beside which `#[kernel]` put `K`.
    pub const fn of<K: dcompute::__private::Kernel>() -> Self {
        Self { entry: K::entry, parameters: K::PARAMETERS }
    }

    fn takes(&self, parameters: &[Parameter]) -> bool {
        let native = self.parameters.iter().map(|each| (each.kind, each.size, each.align));
        native.eq(parameters.iter().map(|each| (each.kind, each.size, each.align)))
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

/// One argument of a launch.
pub struct Argument<'a> {
    input: Input<'a>,
    device: Option<&'a Device>,
}

impl<'a> Argument<'a> {
    /// Passes `value` by value.
    pub fn value<T: Copy>(value: &'a T) -> Self {
        Self { input: Input::Value(bytes_of(std::slice::from_ref(value))), device: None }
    }

    /// Passes a buffer.
    pub fn buffer<T>(slice: &'a Slice<T>) -> Self {
        let input = Input::Buffer { address: slice.address(), length: slice.len() };
        Self { input, device: Some(slice.enlist()) }
    }
}

/// The kernels of one device crate, on one device.
#[derive(Clone)]
pub struct Program {
    device: Device,
    kernels: Arc<[Arc<Kernel>]>,
}

impl Program {
    /// Reads the manifest. A kernel's module goes to the driver at its first launch.
    pub fn load(device: &Device, embedded: &'static Embedded) -> Result<Self> {
        let outdated = |reason| Error::Outdated { reason };
        let unreadable = |error| outdated(format!("the host crate's manifest is damaged: {error}"));
        let json: serde_json::Value =
            serde_json::from_str(embedded.manifest).map_err(unreadable)?;
        if json["format"] != FORMAT {
            let format = &json["format"];
            return Err(outdated(format!(
                "the host crate has format {format}, which this runtime cannot read"
            )));
        }
        let manifest: Manifest = serde_json::from_value(json).map_err(unreadable)?;
        let kernel = |(index, description): (usize, dcompute_abi::manifest::Kernel)| {
            let native =
                embedded.natives.get(index).filter(|native| native.takes(&description.parameters));
            let differs = || {
                format!(
                    "kernel `{}` has other parameters on the host than in its modules",
                    description.name
                )
            };
            let native = native.ok_or_else(|| outdated(differs()))?.entry;
            let identity = (std::ptr::from_ref(embedded).addr(), index);
            Ok(Arc::new(Kernel { identity, description, files: embedded.files, native }))
        };
        let kernels =
            manifest.kernels.into_iter().enumerate().map(kernel).collect::<Result<_>>()?;
        Ok(Self { device: device.clone(), kernels })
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
        let kernel = &self.kernels[index];
        let extent =
            launch.extent(kernel.description.block).map_err(|reason| kernel.refusal(reason))?;
        let threads = extent.iter().product();
        for (argument, parameter) in arguments.iter().zip(&kernel.description.parameters) {
            self.check(argument, parameter, threads).map_err(|reason| kernel.refusal(reason))?;
        }
        if threads == 0 {
            return Ok(());
        }
        // SAFETY: the caller's promise, and the checks above.
        unsafe {
            self.device.engine().launch(kernel, extent, &arguments.map(|argument| argument.input))
        }
    }

    fn check(
        &self,
        argument: &Argument,
        parameter: &Parameter,
        threads: usize,
    ) -> Result<(), String> {
        let name = &parameter.name;
        match (argument.device, argument.input) {
            (Some(device), _) if !device.is(&self.device) => Err(format!(
                "the buffer for `{name}` belongs to another device ({}, on {})",
                device.name(),
                device.backend()
            )),
            (_, Input::Buffer { length, .. }) if parameter.kind.is_item() && length != threads => {
                Err(format!(
                    "the `#[item]` buffer for `{name}` has {length} elements, but the launch has {threads} threads"
                ))
            }
            _ => Ok(()),
        }
    }
}
