//! A loaded PTX module, with the one entry point that is used of it.

use super::api::*;
use super::context::{Context, Handle};
use crate::engine::{Opaque, own};
use crate::gpu::{Dispatch, Module, Variant};
use crate::{Error, Result};
use dcompute_abi::launch::STATIC_SHARED_BYTES;
use dcompute_manifest as manifest;
use std::{ffi::CString, ffi::c_void, ptr::null_mut, sync::Arc};

pub struct Function {
    pub handle: Handle,
    module: Handle,
    /// The shared memory that a block takes without the launch-sized arrays, and the dynamic part of that.
    shared_bytes: usize,
    dynamic_shared_bytes: usize,
    context: Arc<Context>,
}

impl Function {
    /// `description` is the manifest's, unless the module is foreign.
    pub fn load(
        context: &Arc<Context>,
        code: &[u8],
        entry: &str,
        description: Option<&manifest::Module>,
    ) -> Result<Arc<Self>> {
        let damaged = |_| Error::invalid(format!("the PTX of `{entry}` is damaged"));
        let code = code.strip_suffix(b"\0").unwrap_or(code);
        let (code, name) =
            (CString::new(code).map_err(damaged)?, CString::new(entry).map_err(damaged)?);
        let (mut module, mut function) = (null_mut(), null_mut());
        // SAFETY: both strings end in NUL.
        let loaded = context.with(|api| unsafe {
            api.cuModuleLoadData(&mut module, code.as_ptr().cast())?;
            let found = api.cuModuleGetFunction(&mut function, module, name.as_ptr());
            found.inspect_err(|_| _ = api.cuModuleUnload(module))
        });
        let explain = |why| {
            format!("it cannot load `{entry}`: {why}; `ptxas` can tell what is wrong with a module")
        };
        loaded.map_err(|error| Error::from(error).explained(explain))?;
        Ok(Arc::new(Self {
            handle: Handle(function),
            module: Handle(module),
            shared_bytes: description.map_or(0, |it| it.shared_bytes),
            dynamic_shared_bytes: description.map_or(0, |it| it.dynamic_shared_bytes),
            context: context.clone(),
        }))
    }
}

impl Module for Function {
    fn entry(self: Arc<Self>, variant: &Variant) -> Result<Arc<Opaque>> {
        if self.shared_bytes + variant.shared_bytes > STATIC_SHARED_BYTES {
            let (most, mut fixed) = (self.context.device.properties.max_shared_bytes as i32, 0);
            // It asks for all that there is, so that no later launch lowers the limit under an earlier one.
            // SAFETY: the function is loaded.
            self.context.with(|api| unsafe {
                api.cuFuncGetAttribute(
                    &mut fixed,
                    CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                    self.handle.0,
                )?;
                api.cuFuncSetAttribute(
                    self.handle.0,
                    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                    most - fixed,
                )
            })?;
        }
        Ok(self)
    }

    fn constant_bank(&self, symbol: &str) -> Result<Option<u64>> {
        let (name, mut address) = (CString::new(symbol).expect("our symbols have no NUL"), 0);
        // SAFETY: the module is loaded, and the driver lets the pointer for the size be null.
        self.context.with(|api| unsafe {
            api.cuModuleGetGlobal_v2(&mut address, null_mut(), self.module.0, name.as_ptr())
        })?;
        Ok(Some(address))
    }
}

impl Drop for Function {
    fn drop(&mut self) {
        // SAFETY: no queued work uses a module that is dropped.
        self.context.destroy(|api| unsafe { api.cuModuleUnload(self.module.0) })
    }
}

/// A dispatch in the driver's terms. It points into `fields`, and they point into the dispatch's parameters.
#[inline]
pub fn describe(
    Dispatch { call, grid, parameters }: &Dispatch,
    fields: &mut Vec<Handle>,
) -> KernelNode {
    let field = |&offset: &usize| Handle(parameters[offset..].as_ptr().cast_mut().cast());
    fields.clear();
    fields.extend(call.code.fields.iter().map(field));
    let function = own::<Function>(&*call.code.entry);
    KernelNode {
        function: function.handle.0,
        grid: *grid,
        block: call.shape.block,
        shared_bytes: (function.dynamic_shared_bytes + call.shape.shared_bytes) as u32,
        parameters: fields.as_mut_ptr().cast::<*mut c_void>(),
        extra: null_mut(),
    }
}
