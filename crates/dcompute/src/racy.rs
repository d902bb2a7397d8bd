//! Reads and writes that may race without undefined behaviour.
//!
//! A value moves in words as wide as its alignment, so a race may mix the words of two values. Any
//! such mix is valid for an `AnyBitPattern` type.

use crate::platform::{Word, observe};
use crate::space::Space;
use bytemuck::AnyBitPattern;
use core::mem::MaybeUninit;

macro_rules! for_each_word {
    ($T:ty, $method:ident($from:expr, $to:expr)) => {
        match const { align_of::<$T>() } {
            1 => for_each_word!(u8, $T, $method($from, $to)),
            2 => for_each_word!(u16, $T, $method($from, $to)),
            4 => for_each_word!(u32, $T, $method($from, $to)),
            _ => for_each_word!(u64, $T, $method($from, $to)),
        }
    };
    ($W:ty, $T:ty, $method:ident($from:expr, $to:expr)) => {{
        // A plain loop, since every access site pays to compile it.
        let mut index = 0;
        while index < const { size_of::<$T>() / size_of::<$W>() } {
            <$W>::$method(($from).cast::<$W>().add(index), ($to).cast::<$W>().add(index));
            index += 1;
        }
    }};
}

/// # Safety
/// `from` must be aligned and in bounds, and other threads may access it only through this module.
#[inline]
#[track_caller]
pub(crate) unsafe fn load<S: Space, T: AnyBitPattern>(from: *mut T) -> T {
    observe::<S, T>(from, false);
    let mut value = MaybeUninit::<T>::uninit();
    // SAFETY: the words cover the value exactly, and each is initialised by the load.
    unsafe {
        for_each_word!(T, racy_load(from, value.as_mut_ptr()));
        value.assume_init()
    }
}

/// # Safety
/// As for [`load`].
#[inline]
#[track_caller]
pub(crate) unsafe fn store<S: Space, T: AnyBitPattern>(to: *mut T, mut value: T) {
    observe::<S, T>(to, true);
    // SAFETY: the words cover the value exactly.
    unsafe { for_each_word!(T, racy_store(&raw mut value, to)) }
}
