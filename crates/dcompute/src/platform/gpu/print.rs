//! What `println!` expands to. It leaves the formatting of primitive values to the host.

use super::report::{Sink, status};
use core::sync::atomic::Ordering::Relaxed;
use dcompute_abi::report::{OUTPUT_BYTES, VALUE_MARK, ValueTag};

/// Where a line of `length` bytes goes, if there is room.
fn reserve(length: usize) -> Option<usize> {
    // Adding nothing once the buffer is full keeps the counter from wrapping.
    if length > OUTPUT_BYTES || status!(output_wanted).load(Relaxed) as usize > OUTPUT_BYTES {
        return None;
    }
    let start = status!(output_wanted).fetch_add(length as u32, Relaxed) as usize;
    let room = OUTPUT_BYTES.checked_sub(start)?;
    if length > room {
        status!(output_left).store(room as u32, Relaxed);
    }
    (length <= room).then_some(start)
}

/// Calls `write` to measure a line, and again to write it.
#[inline]
pub fn line(write: impl Fn(&mut Sink)) {
    let mut sink = Sink { start: core::ptr::null_mut(), capacity: 0, length: 0 };
    // One loop for both passes, so that the formatting code is there once.
    loop {
        write(&mut sink);
        if !sink.start.is_null() {
            return;
        }
        let capacity = sink.length;
        let Some(offset) = reserve(capacity.saturating_add(1)) else {
            status!(lost_lines).fetch_add(1, Relaxed);
            return;
        };
        // SAFETY: the range is reserved. Filling it first keeps the line whole if the second pass
        // gives less.
        unsafe {
            let start = (&raw mut (*super::intrinsics::report()).output).cast::<u8>().add(offset);
            start.write_bytes(b' ', capacity);
            start.add(capacity).write(b'\n');
            sink = Sink { start, capacity, length: 0 };
        }
    }
}

/// A type that the host can format.
pub trait Primitive {
    const TAG: ValueTag;

    fn bytes(&self) -> &[u8];
}

macro_rules! primitives {
    ($($tag:ident: $($ty:ty)*;)*) => {$($(
        impl Primitive for $ty {
            const TAG: ValueTag = ValueTag::$tag;

            #[inline]
            fn bytes(&self) -> &[u8] {
                // SAFETY: none of these types has padding.
                unsafe { core::slice::from_raw_parts((&raw const *self).cast(), size_of_val(self)) }
            }
        }
    )*)*};
}

primitives! {
    Unsigned: u8 u16 u32 u64 u128 usize;
    Signed: i8 i16 i32 i64 i128 isize;
    Float: f32 f64;
    Bool: bool;
    Char: char;
    Text: str;
}

macro_rules! references {
    ($($ty:ty),*) => {$(
        impl<T: Primitive + ?Sized> Primitive for $ty {
            const TAG: ValueTag = T::TAG;

            #[inline]
            fn bytes(&self) -> &[u8] {
                T::bytes(self)
            }
        }
    )*};
}

references!(&T, &mut T);

/// A call of `print` on a reference to this finds [`OnHost`] if it applies, and else [`OnDevice`].
pub struct Argument<'a, T: ?Sized>(pub &'a T);

pub trait OnHost {
    fn print(&self, sink: &mut Sink, specification: &str, format: impl Fn(&mut Sink));
}

impl<T: Primitive + ?Sized> OnHost for Argument<'_, T> {
    #[inline]
    fn print(&self, sink: &mut Sink, specification: &str, _: impl Fn(&mut Sink)) {
        let bytes = self.0.bytes();
        let [a, b, c, d] = (bytes.len() as u32).to_le_bytes();
        sink.put(&[VALUE_MARK, T::TAG as u8]);
        sink.put(specification.as_bytes());
        sink.put(&[VALUE_MARK, a, b, c, d]);
        sink.put(bytes);
    }
}

#[cfg(feature = "half")]
macro_rules! halves {
    ($($ty:ty),*) => {$(
        /// `Display` and `Debug` show it as an `f32`. The crate's other traits have rules of their own.
        impl OnHost for Argument<'_, $ty> {
            #[inline]
            fn print(&self, sink: &mut Sink, specification: &str, format: impl Fn(&mut Sink)) {
                match specification.as_bytes() {
                    [.., b'e' | b'E' | b'x' | b'X' | b'o' | b'b'] => format(sink),
                    _ => OnHost::print(&Argument(&self.0.to_f32()), sink, specification, format),
                }
            }
        }
    )*};
}

#[cfg(feature = "half")]
halves!(half::f16, half::bf16, &half::f16, &half::bf16);

pub trait OnDevice {
    #[inline]
    fn print(&self, sink: &mut Sink, _: &str, format: impl Fn(&mut Sink)) {
        format(sink);
    }
}

impl<T: ?Sized> OnDevice for &Argument<'_, T> {}
