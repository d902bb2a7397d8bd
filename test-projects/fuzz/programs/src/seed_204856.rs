use crate::support::*;
use core::sync::atomic::{Ordering::*, *};
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
#[repr(C, packed)]
struct T0(u64, i16, i16, bool);
pub fn main(cx: &Context) -> u64 {
    let fuel = 2u32;
    let mut v0: i16 = (cx.word(5) as i16);
    let mut v1: [Option<i16>; 4] = [
        (if (cx.word(38) < cx.word(37)) { Some((cx.word(28) as i16)) } else { None }),
        (if (cx.word(1) < cx.word(33)) { Some((cx.word(19) as i16)) } else { None }),
        (if (cx.word(55) < cx.word(25)) { Some((cx.word(2) as i16)) } else { None }),
        (if (cx.word(49) < cx.word(4)) { Some((cx.word(59) as i16)) } else { None }),
    ];
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: i8 = (cx.word(1) as i8);
    let mut v3: Option<i16> =
        (if (cx.word(30) < cx.word(44)) { Some((cx.word(42) as i16)) } else { None });
    let mut v4: i16 = (cx.word(28) as i16);
    'l0: for mut i0 in (0..((v0 as usize) % 5) as u32).rev() {
        v4 = (i0 as i16);
        if ((6isize > (i0 as isize))
            ^ ((((cx.single(21) as f32) * (cx.single(26) as f32))
                * (((i0 as i16).wrapping_add((v2 as i16)) as f32) + (cx.single(12) as f32)))
                < (-(cx.single(63) as f32))))
        {
            v4 = (settle(((v0 as i8) as f64)).to_bits() as i16);
            if ((v0 as i8) >> 3 & 1 == 0) && (v2 as usize) % 4 == 1 {
                return (31896870068985445202052442u128 as u64).swap_bytes();
            }
        }
    }
    v1[(v0 as usize) % 4] = ({ v3 });
    match { ((cx.word(21) as u64) as usize) % 7 } {
        0 => {
            'l0: for mut i0 in 0..((v2 as usize) % 5) as u32 {
                v2 = (((v4 as i64) ^ (cx.word(32) as i64)) as i8);
            }
        }
        1 | 5 => {
            v1[(v4 as usize) % 4] = ({ v1[((cx.word(20) as u64) as usize) % 4] });
        }
        2..=3 => {
            let mut spare1 = v1;
            let r1 = if ((((cx.word(10) as i128) << 64) ^ cx.word(48) as i128)
                >= (((cx.word(56) as i128) << 64) ^ cx.word(12) as i128))
            {
                &mut v1
            } else {
                &mut spare1
            };
            {
                v3 = ({ (*r1)[(v2 as usize) % 4] });
                (*r1)[((cx.word(13) as u64) as usize) % 4] =
                    (if (cx.word(45) < cx.word(51)) { Some((cx.word(15) as i16)) } else { None });
            }
        }
        _ => {}
    }
    v4 = ((v4 as u32) as i16).wrapping_sub((v2 as i16));
    v2 = (((cx.word(31) as u64).abs_diff((v0 as u64)) as u64) as i8);
    v0 = (v4 as i16);
    v2 = ((v0 as usize) as i8).rotate_left(112);
    let mut hash = 0;
    hash = digest((hash, v0));
    hash = digest((hash, v1));
    hash = digest((hash, v2));
    hash = digest((hash, v3));
    hash = digest((hash, v4));
    hash
}
