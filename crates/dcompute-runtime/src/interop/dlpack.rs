//! [DLPack](https://dmlc.github.io/dlpack/latest/), through which PyTorch, JAX, CuPy and NumPy share
//! tensors without copying them. The types are those of `dlpack.h`, version 1.

use crate::resource::{Owned, Resource};
use crate::scheduler::{Goal, Mode, blocking};
use crate::{Backend, Buffer, Device, Error, Result, engine::pointer};
use bytemuck::AnyBitPattern;
use std::sync::atomic::Ordering::Relaxed;
use std::{any::type_name, ffi::c_void, ptr::NonNull, slice};

const VERSION: [u32; 2] = [1, 0];
const IS_READ_ONLY: u64 = 1;
/// Values of `DLDeviceType`.
const CPU: i32 = 1;
const CUDA: i32 = 2;

/// `DLDataType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct DataType {
    /// 0 for signed integers, 1 for unsigned ones, 2 for IEEE floats, 4 for `bfloat16`.
    pub code: u8,
    /// The width of one number.
    pub bits: u8,
    /// The numbers in one element.
    pub lanes: u16,
}

/// `DLTensor`.
#[derive(Debug)]
#[repr(C)]
pub struct Tensor {
    /// With `byte_offset`, the address of the first element.
    pub data: *mut c_void,
    /// 1 for the CPU, 2 for CUDA.
    pub device_type: i32,
    /// On CUDA, the device's ordinal.
    pub device_id: i32,
    /// The number of axes.
    pub ndim: i32,
    /// The type of the elements.
    pub dtype: DataType,
    /// The length of each axis.
    pub shape: *mut i64,
    /// The step along each axis, in elements. Null stands for a contiguous tensor.
    pub strides: *mut i64,
    /// See `data`.
    pub byte_offset: u64,
}

/// `DLManagedTensorVersioned`, which a Python capsule named `dltensor_versioned` points to.
#[derive(Debug)]
#[repr(C)]
pub struct ManagedTensor {
    /// The major and the minor version.
    pub version: [u32; 2],
    /// The producer's own.
    pub manager_ctx: *mut c_void,
    /// What the consumer calls, once, when it is done with the tensor.
    pub deleter: Option<unsafe extern "C" fn(*mut Self)>,
    /// Bit 0 says that the tensor must not be written.
    pub flags: u64,
    /// The tensor.
    pub dl_tensor: Tensor,
}

/// A type that DLPack has a name for.
pub trait Element: AnyBitPattern {
    /// That name.
    const TYPE: DataType;
}

macro_rules! elements {
    ($($code:literal: $($ty:ty)*;)*) => {$($(
        impl Element for $ty {
            const TYPE: DataType = DataType { code: $code, bits: 8 * size_of::<Self>() as u8, lanes: 1 };
        }
    )*)*};
}

elements! {
    0: i8 i16 i32 i64;
    1: u8 u16 u32 u64;
    2: f32 f64;
}

/// Calls a tensor's deleter when it is dropped.
struct Imported(NonNull<ManagedTensor>);

// SAFETY: DLPack lets any thread call a deleter, and nothing else is done with the pointer.
unsafe impl Send for Imported {}
// SAFETY: a shared reference gives no access.
unsafe impl Sync for Imported {}

impl Drop for Imported {
    fn drop(&mut self) {
        // SAFETY: `from_dlpack` has taken the tensor over, and this is its one deletion.
        unsafe { self.0.as_ref().deleter.into_iter().for_each(|delete| delete(self.0.as_ptr())) }
    }
}

/// What an exported tensor points into.
#[repr(C)]
struct Exported<T> {
    tensor: ManagedTensor,
    shape_and_strides: Vec<i64>,
    buffer: Buffer<T>,
}

/// The steps of a tensor whose last axis varies fastest, and then its number of elements.
fn contiguous_strides(shape: &[i64]) -> Option<(Vec<i64>, usize)> {
    let (mut strides, mut count) = (vec![0; shape.len()], 1i64);
    for (stride, &length) in strides.iter_mut().zip(shape).rev() {
        (*stride, count) = (count, count.checked_mul(length).filter(|_| length >= 0)?);
    }
    Some((strides, count as usize))
}

impl Device {
    fn dlpack_device(&self) -> Result<(i32, i32)> {
        match self.backend() {
            Backend::Cpu => Ok((CPU, 0)),
            Backend::Cuda => Ok((CUDA, self.properties().index as i32)),
            other => {
                Err(Error::invalid(format!("DLPack works on CUDA and the CPU, and not on {other}")))
            }
        }
    }

    /// A buffer over the elements of another library's contiguous tensor on this device.
    ///
    /// On success it owns the tensor. Dropping it does not wait: a later call on this device runs the
    /// tensor's deleter, once the buffer's work has ended. After an error the tensor is still the caller's.
    ///
    /// # Safety
    /// `tensor` must be valid, and the caller's to give away. While the buffer is in use, the other
    /// library's work on the elements must be ordered against ours, as it is in a
    /// [borrowed stream](Self::borrow_cuda_stream). No other buffer may cover them if either is written.
    pub unsafe fn from_dlpack<T: Element>(
        &self,
        tensor: NonNull<ManagedTensor>,
    ) -> Result<Buffer<T>> {
        let refuse =
            |why: String| Err(Error::invalid(format!("cannot use the DLPack tensor: {why}")));
        // SAFETY: every version begins with its number.
        let [major, _] = unsafe { tensor.cast::<[u32; 2]>().read() };
        if major != VERSION[0] {
            return refuse(format!("it has version {major}, and only version 1 is known"));
        }
        // SAFETY: the caller's promise.
        let ManagedTensor { flags, dl_tensor: it, .. } = unsafe { tensor.as_ref() };
        let [shape, strides] = [it.shape, it.strides].map(|start| match start.is_null() {
            true => &[],
            // SAFETY: an array that is there has a number for each axis.
            false => unsafe { slice::from_raw_parts(start, it.ndim as usize) },
        });
        let (place, own) = ((it.device_type, it.device_id), self.dlpack_device()?);
        let address = it.data.expose_provenance() as u64 + it.byte_offset;
        let Some((packed, length)) = contiguous_strides(shape) else {
            return refuse(format!("{shape:?} is no valid shape"));
        };
        let has_gaps =
            (0..strides.len()).any(|axis| shape[axis] > 1 && strides[axis] != packed[axis]);
        if place != own {
            refuse(format!("it lies on the device {place:?}, and {} is {own:?}", self.name()))
        } else if it.dtype != T::TYPE {
            refuse(format!("its elements are {:?}, and not `{}`", it.dtype, type_name::<T>()))
        } else if length > 0 && has_gaps {
            refuse(format!("its shape {shape:?} has the strides {strides:?}; make it contiguous"))
        } else if !address.is_multiple_of(align_of::<T>() as u64) {
            refuse(format!("its address {address:#x} is not aligned for `{}`", type_name::<T>()))
        } else if flags & IS_READ_ONLY != 0 {
            refuse("it is read-only, and a buffer can be written".into())
        } else {
            self.scheduler().sweep()?;
            let owned = Owned::Object(Box::new(Imported(tensor)));
            // An empty tensor may have a null pointer, which no Rust slice has.
            let address = if length == 0 { align_of::<T>() as u64 } else { address };
            Ok(Buffer::over(
                Resource::new(self, owned, length * size_of::<T>(), &[]),
                address,
                length,
            ))
        }
    }
}

impl<T: Element> Buffer<T> {
    /// Waits for the work that uses the buffer, and gives it away as a contiguous tensor of `shape`. If a
    /// launch that wrote it has failed, it returns that error. The tensor's deleter frees the memory.
    pub fn into_dlpack(self, shape: &[usize]) -> Result<NonNull<ManagedTensor>> {
        unsafe extern "C" fn delete<T>(tensor: *mut ManagedTensor) {
            // SAFETY: the tensor is the first field of a box that was leaked.
            drop(unsafe { Box::from_raw(tensor.cast::<Exported<T>>()) });
        }
        let (device, lengths) = (self.device(), Vec::from_iter(shape.iter().map(|&it| it as i64)));
        let (device_type, device_id) = device.dlpack_device()?;
        let Some((strides, _)) = contiguous_strides(&lengths).filter(|it| it.1 == self.len())
        else {
            return Err(Error::invalid(format!(
                "{} elements cannot have the shape {shape:?}",
                self.len()
            )));
        };
        device.check_not_recording("an export")?;
        blocking(
            device
                .scheduler()
                .settle(Goal::ResourceAndOwnWork(self.resource().usage), Mode::Blocking),
        )?;
        self.resource().is_exported.store(true, Relaxed);
        let mut shape_and_strides = [lengths, strides].concat();
        let dl_tensor = Tensor {
            data: pointer(self.address()),
            device_type,
            device_id,
            ndim: shape.len() as i32,
            dtype: T::TYPE,
            shape: shape_and_strides.as_mut_ptr(),
            strides: shape_and_strides.as_mut_ptr().wrapping_add(shape.len()),
            byte_offset: 0,
        };
        let (manager_ctx, deleter) = (std::ptr::null_mut(), Some(delete::<T> as _));
        let tensor = ManagedTensor { version: VERSION, manager_ctx, deleter, flags: 0, dl_tensor };
        Ok(NonNull::from(Box::leak(Box::new(Exported { tensor, shape_and_strides, buffer: self })))
            .cast())
    }
}
