//! The kernels of the self-check. They call our intrinsics directly, so that
//! rustc compiles this file with no dependency. Each takes one `Global<u64>`.

#![no_std]

use core::any::TypeId;

unsafe extern "C" {
    safe fn __dcompute_barrier();
    safe fn __dcompute_shared(identity: *const u8, size: usize, align: usize) -> *mut u64;
}

type Words = [u64; 8];

/// Jump threading would copy the barrier into both arms of the first `if`.
#[unsafe(no_mangle)]
fn barrier_between_branches(words: &mut &mut Words) {
    let is_first;
    if words[0] == 0 {
        words[1] = 1;
        is_first = true;
    } else {
        words[2] = 2;
        is_first = false;
    }
    __dcompute_barrier();
    if is_first { words[3] = 3 } else { words[4] = 4 }
}

#[unsafe(no_mangle)]
fn formatted_panic(words: &mut &mut Words) {
    if words[0] == 0 {
        panic!("{1} and {0:?}, {2}", words[1] as u8, words[2] as i32, words[3] != 0);
    }
}

#[unsafe(no_mangle)]
fn plain_panic(words: &mut &mut Words) {
    words[0] = words[1].checked_add(words[2]).expect("the sum fits");
}

#[unsafe(no_mangle)]
fn builtins(words: &mut &mut Words) {
    let [x, y] = [words[0], words[1]].map(|bits| f32::from_bits(bits as u32));
    let wide = u128::from(words[2]) << 64 | u128::from(words[3]);
    let halves = words.split_at(words[4] as usize % 4);
    let is_repeated = halves.1.starts_with(halves.0);
    words[5] = (x / y % x).to_bits().into();
    words[6] = (wide / (wide >> 70 | 1)) as u64;
    words[7] = is_repeated.into();
}

#[inline(always)]
fn shared_word<Site: 'static>() -> *mut u64 {
    let identity: *const TypeId = const { &TypeId::of::<Site>() };
    __dcompute_shared(identity.cast(), 8, 8)
}

/// A `TypeId` is a shared array's identity, so these three calls name two arrays.
#[unsafe(no_mangle)]
fn shared_arrays(words: &mut &mut Words) {
    let arrays = [shared_word::<u8>(), shared_word::<i8>(), shared_word::<u8>()];
    for (word, array) in words.iter_mut().zip(arrays) {
        // SAFETY: the array has one word. This code is never run.
        unsafe { core::ptr::swap(word, array) };
    }
    __dcompute_barrier();
}
