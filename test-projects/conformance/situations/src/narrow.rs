//! Integers that are narrow from the load to the store, so that a driver may compute them narrow.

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
