//! A C library that runs our kernels on PyTorch's tensors, in PyTorch's stream. `demo.py` calls it.
//!
//! Each function takes over the tensors that it is given. It returns null, or a message that lasts until the
//! thread's next call. Its tensors must be valid, lie on the context's device, and not overlap.

use gpu::runtime::interop::dlpack::{Element, ManagedTensor};
use gpu::runtime::{Backend, Buffer, Device, Launch, Stream};
use std::ffi::{CString, c_char, c_void};
use std::{cell::RefCell, error::Error, ptr, ptr::NonNull};

type Tensor = NonNull<ManagedTensor>;
type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub struct Context {
    device: Device,
    kernels: gpu::Layers,
}

impl Context {
    /// # Safety
    /// On CUDA, `raw` must be a stream of this device.
    unsafe fn stream(&self, raw: *mut c_void) -> Result<Stream> {
        Ok(match self.device.backend() {
            // SAFETY: the caller's promise.
            Backend::Cuda => unsafe { self.device.borrow_cuda_stream(raw)? },
            _ => self.device.main_stream(),
        })
    }

    /// # Safety
    /// The tensor must be valid. It is deleted even if it is refused.
    unsafe fn take<T: Element>(&self, tensor: Tensor) -> Result<Buffer<T>> {
        // SAFETY: the caller's promise, and a refused tensor is still ours.
        unsafe {
            let delete = || tensor.as_ref().deleter.into_iter().for_each(|it| it(tensor.as_ptr()));
            Ok(self.device.from_dlpack(tensor).inspect_err(|_| delete())?)
        }
    }
}

fn report(work: impl FnOnce() -> Result<()>) -> *const c_char {
    thread_local!(static MESSAGE: RefCell<CString> = RefCell::default());
    let Err(error) = work() else { return ptr::null() };
    MESSAGE.set(CString::new(error.to_string()).unwrap_or_default());
    MESSAGE.with_borrow(|message| message.as_ptr())
}

/// Opens the CUDA device of this ordinal, or the CPU if it is negative.
#[unsafe(no_mangle)]
pub extern "C" fn open_context(ordinal: isize, context: &mut *mut Context) -> *const c_char {
    report(|| {
        let wanted = ordinal.try_into().map_or((Backend::Cpu, 0), |index| (Backend::Cuda, index));
        let listed = Device::list().into_iter().find(|it| (it.backend, it.index) == wanted);
        let device = Device::open(&listed.ok_or("there is no such device")?)?;
        *context =
            Box::into_raw(Box::new(Context { kernels: gpu::Layers::load(&device)?, device }));
        Ok(())
    })
}

/// Queues the kernel. On CUDA it does not wait.
///
/// # Safety
/// See the crate's documentation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swiglu(
    context: &Context,
    stream: *mut c_void,
    gate: Tensor,
    up: Tensor,
    out: Tensor,
) -> *const c_char {
    report(|| {
        // SAFETY: the caller's promise.
        let ([gate, up, out], stream) =
            unsafe { ([gate, up, out].map(|it| context.take(it)), context.stream(stream)?) };
        let (gate, up, mut out) = (gate?, up?, out?);
        context.kernels.swiglu(Launch::threads(out.len()).stream(&stream), &gate, &up, &mut out)?;
        // PyTorch takes work on the CPU to be done when a call returns.
        if context.device.backend() == Backend::Cpu {
            stream.synchronize()?;
        }
        Ok(())
    })
}

/// Waits for the kernel, and gives a new tensor of our own memory.
///
/// # Safety
/// See the crate's documentation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embed(
    context: &Context,
    stream: *mut c_void,
    width: usize,
    table: Tensor,
    tokens: Tensor,
    result: &mut Option<Tensor>,
) -> *const c_char {
    report(|| {
        // SAFETY: the caller's promise.
        let (table, tokens, stream) =
            unsafe { (context.take(table), context.take(tokens), context.stream(stream)?) };
        let (table, tokens) = (table?, tokens?);
        let mut out = stream.zeros(tokens.len().saturating_mul(width))?;
        context.kernels.embed(
            Launch::threads(out.len()).stream(&stream),
            width,
            &table,
            &tokens,
            &mut out,
        )?;
        *result = Some(out.into_dlpack(&[tokens.len(), width])?);
        Ok(())
    })
}

/// It plays PyTorch's part on the CPU. `demo.py` is the test with the real one.
#[test]
fn tokens_are_embedded_and_one_past_the_table_is_named() -> Result<()> {
    let mut context = ptr::null_mut();
    assert!(open_context(-1, &mut context).is_null());
    // SAFETY: the context is open, and each tensor is new.
    unsafe {
        let (context, other, mut result) = (&*context, Device::new(Backend::Cpu)?, None);
        let mut look_up = |token: i64| -> Result<_> {
            let table = other.upload(&[1f32, 2.0, 3.0, 4.0])?.into_dlpack(&[2, 2])?;
            let tokens = other.upload(&[token, 0])?.into_dlpack(&[2])?;
            Ok(embed(context, ptr::null_mut(), 2, table, tokens, &mut result))
        };
        let message = std::ffi::CStr::from_ptr(look_up(2)?).to_string_lossy().into_owned();
        assert!(message.ends_with("the token 2 is not in the table"), "{message}");
        assert!(look_up(1)?.is_null());
        assert_eq!(other.from_dlpack::<f32>(result.unwrap())?.to_vec()?, [3.0, 4.0, 1.0, 2.0]);
    }
    Ok(())
}
