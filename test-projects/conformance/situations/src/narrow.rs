//! Values that reach memory in narrow pieces, which a driver may compute or store in its own way.

use dcompute::prelude::*;

macro_rules! kernels {
    ($($kernel:ident, $function:ident: $int:ty;)*) => {$(
        pub fn $function(x: $int, y: $int) -> [$int; 16] {
            [
                x.swap_bytes(), x.reverse_bits(), x.rotate_left(3), x.rotate_right(y as u32),
                x.saturating_add(y), x.saturating_sub(y), x.saturating_sub(1), x.min(y), x.max(y),
                x.abs_diff(y) as $int, x.cmp(&y) as $int, x.checked_rem(y).unwrap_or(2), x / 7,
                x.count_ones() as $int, x.leading_zeros() as $int, x.trailing_zeros() as $int,
            ]
        }

        #[kernel]
        pub fn $kernel(#[item] x: &$int, #[item] y: &$int, #[item] results: &mut [$int; 16]) {
            *results = $function(*x, *y);
        }
    )*};
}

kernels! {
    narrow_u8, of_u8: u8;
    narrow_i8, of_i8: i8;
    narrow_u16, of_u16: u16;
    narrow_i16, of_i16: i16;
}

/// Results of float arithmetic: unaligned by one, two and four bytes, and cut to their low bits.
pub fn write_float_pieces(x: f32, bytes: &mut [u32; 14]) {
    let (wide, start) = (f64::from(x), bytes.as_mut_ptr());
    // SAFETY: each write lies inside the array, and any bits are a `u32`.
    unsafe {
        start.byte_add(1).cast::<f32>().write_unaligned(x * 1.1);
        start.byte_add(6).cast::<f32>().write_unaligned(x * 1.2);
        start.byte_add(11).cast::<f64>().write_unaligned(wide * 1.3);
        start.byte_add(22).cast::<f64>().write_unaligned(wide * 1.4);
        start.byte_add(36).cast::<f64>().write_unaligned(wide * 1.5);
        start.byte_add(45).cast::<u8>().write((x * 1.6).to_bits() as u8);
        start.byte_add(48).cast::<u16>().write((x * 1.7).to_bits() as u16);
        start.byte_add(52).write((wide * 1.8).to_bits() as u32);
    }
}

#[kernel]
pub fn float_pieces(#[item] x: &f32, #[item] bytes: &mut [u32; 14]) {
    write_float_pieces(*x, bytes);
}

/// The operations that [`sweep_i16`] and [`sweep_i8`] try, and what each result is then used for.
pub const SWEEP: [usize; 2] = [14, 10];

/// Each pair of an operation and a use reads `a` anew, so that no result has a second use.
macro_rules! sweeps {
    ($($kernel:ident, $function:ident: $int:ty, $unsigned:ty;)*) => {$(
        pub fn $function([a, b]: &[$int; 2]) -> [[i32; SWEEP[1]]; SWEEP[0]] {
            // SAFETY: it is a reference.
            let (a, b) = (|| unsafe { core::ptr::read_volatile(a) }, *b);
            macro_rules! uses {
                ($result:expr) => {[
                    $result as i32,
                    $result as $unsigned as i32,
                    ($result as i64 >> 20) as i32,
                    ($result < b) as i32,
                    ($result).min(b) as i32,
                    ($result as $unsigned).max(b as $unsigned) as i32,
                    ($result >> (b & 7)) as i32,
                    ($result / 3) as i32,
                    $result as f32 as i32,
                    $result as i32 * b as i32,
                ]};
            }
            [
                uses!(a().wrapping_neg()),
                uses!(a().wrapping_abs()),
                uses!(a().saturating_neg()),
                uses!(a().saturating_abs()),
                uses!(a().wrapping_abs().wrapping_neg()),
                uses!(a().checked_neg().unwrap_or(b)),
                uses!(a().wrapping_mul(if b < 0 { -1 } else { 1 })),
                uses!(a().wrapping_mul(-2)),
                uses!(b.wrapping_sub(a())),
                uses!((5 as $int).wrapping_sub(a())),
                uses!(!a()),
                uses!(b.saturating_sub(a())),
                uses!((a().abs_diff(b) as $int)),
                uses!(a().wrapping_div(b | 1)),
            ]
        }

        #[kernel]
        pub fn $kernel(#[item] pair: &[$int; 2], #[item] results: &mut [[i32; SWEEP[1]]; SWEEP[0]]) {
            *results = $function(pair);
        }
    )*};
}

sweeps! {
    sweep_i16, negations_of_i16: i16, u16;
    sweep_i8, negations_of_i8: i8, u8;
}
