use crate::support::*;
use core::sync::atomic::Ordering::*;
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
enum T0 {
    V0(usize),
    V1(u64),
}
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
#[repr(C, packed)]
struct T1(T0, T0);
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
struct T2(T0, u64);
fn f0(cx: &Context, fuel: u32, a: &mut u32, mut b: T2) -> T2 {
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: isize = (cx.word(9) as isize);
    let mut v3: T1 = T1(
        (if (cx.word(20) < cx.word(62)) {
            T0::V1((cx.word(19) as u64))
        } else {
            T0::V1((cx.word(51) as u64))
        }),
        (if (cx.word(29) < cx.word(59)) {
            T0::V0((cx.word(29) as usize))
        } else {
            T0::V1((cx.word(27) as u64))
        }),
    );
    (*a) = ((v2 as u32) ^ 1u32).reverse_bits();
    if (8i8 >= (b.1 as i8)) {
        v3.0 = ({ v3.0 });
    }
    b.0 = (if (cx.word(56) < cx.word(28)) {
        T0::V0(
            (*[&[cx.word(1), 7, cx.word(2)][..], &[cx.word(1), 7, cx.word(2)][..]]
                [(cx.word(9) < cx.word(36)) as usize]
                .get(((cx.word(39) as u64) as usize) % 4)
                .unwrap_or(&9) as usize),
        )
    } else {
        T0::V1((148070653220u128 as u64))
    });
    let mut hash = 0;
    hash = digest((hash, (*a)));
    hash = digest((hash, b));
    hash = digest((hash, v2));
    hash = digest((hash, v3));
    cx.global.set(7, hash ^ cx.global.get::<u64>(7));
    b
}
fn f1(cx: &Context, fuel: u32, a: &mut u32, mut b: T2) -> T2 {
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: i128 = (((cx.word(56) as i128) << 64) ^ cx.word(19) as i128);
    let mut v3: T2 = T2(
        (if (cx.word(25) < cx.word(28)) {
            T0::V0((cx.word(3) as usize))
        } else {
            T0::V1((cx.word(56) as u64))
        }),
        (cx.word(31) as u64),
    );
    v2 = ((((cx.word(2) as i128) << 64) ^ cx.word(62) as i128)
        .cmp(&((b.1 as i128).cmp(&(((cx.word(10) as i128) << 64) ^ cx.word(11) as i128)) as i128))
        as i128);
    (*a) = ((cx.word(6) as isize) as u32).midpoint((v3.1 as u32).wrapping_shr((v3.1 as u32)));
    {
        let mut spare2 = (*a);
        let r2 = if (((*a) as u32) < (v3.1 as u32)) { &mut (*a) } else { &mut spare2 };
        {
            'l0: for mut i0 in (0..(((cx.word(52) as u64) as usize) % 5) as u32).rev() {
                i0 = ((u128::MAX as u64) as u32);
            }
            v3.1 = (340690192753798u128 as u64).wrapping_add((v2 as u64)).wrapping_add(6u64);
        }
    }
    let mut hash = 0;
    hash = digest((hash, (*a)));
    hash = digest((hash, b));
    hash = digest((hash, v2));
    hash = digest((hash, v3));
    cx.global.set(7, hash ^ cx.global.get::<u64>(7));
    b
}
pub fn main(cx: &Context) -> u64 {
    let fuel = 2u32;
    let mut v0: u32 = (cx.word(26) as u32);
    let mut v1: T2 = T2(
        (if (cx.word(38) < cx.word(6)) {
            T0::V0((cx.word(15) as usize))
        } else {
            T0::V0((cx.word(11) as usize))
        }),
        (cx.word(8) as u64),
    );
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: isize = (cx.word(51) as isize);
    let mut v3: T0 = (if (cx.word(41) < cx.word(38)) {
        T0::V1((cx.word(30) as u64))
    } else {
        T0::V0((cx.word(10) as usize))
    });
    let mut v4: isize = (cx.word(49) as isize);
    v4 = ((cx.word(2) as isize) & (v1.1 as isize)).reverse_bits();
    'l0: for mut i0 in 0..((v4 as usize) % 5) as u32 {
        v4 = (v0 as isize).wrapping_sub((v1.1 as isize).rotate_right(62));
    }
    v4 = ((v0 as i8) as isize)
        .checked_rem(((v0 as isize).cmp(&(cx.word(10) as isize)) as isize))
        .unwrap_or(3);
    v4 = (v4 as isize)
        .checked_div((v1.1 as isize))
        .unwrap_or(3)
        .wrapping_sub((v4 as isize).wrapping_mul((v4 as isize)));
    {
        let mut spare2 = v2;
        let r2 = if ((cx.word(42) as usize) >> 26 & 1 == 0) { &mut v2 } else { &mut v4 };
        {
            if (((v0 as u64).leading_zeros() as u64) >> 16 & 1 == 0) {
                v0 = ((*r2) as u32).reverse_bits().rotate_right(20);
                (*r2) = isize::MAX.wrapping_neg().wrapping_shr((v0 as u32));
            } else {
                v1.1 = ((if ((cx.word(63) as i16)
                    >= (*[&cx.input[3..], &[cx.word(1), 7, cx.word(2)][..]]
                        [(cx.word(8) < cx.word(61)) as usize]
                        .get(((cx.word(27) as u64) as usize) % 4)
                        .unwrap_or(&9) as i16))
                {
                    (v0 as u64)
                } else {
                    7u64
                }) | 1u64);
                (*r2) = ((cx.word(44) as isize).abs_diff((v0 as isize)) as isize)
                    .wrapping_mul((cx.word(6) as isize).wrapping_sub((cx.word(28) as isize)));
            }
        }
    }
    v1.1 = (if (((cx.word(32) as u32) > 8u32) ^ ((v4 as u128) >= (v0 as u128))) {
        (v0 as u64)
    } else {
        ((v0 as u64).abs_diff((v1.1 as u64)) as u64)
    });
    v0 = (v2 as u32).wrapping_add((v0 as u32)).reverse_bits();
    let mut hash = 0;
    hash = digest((hash, v0));
    hash = digest((hash, v1));
    hash = digest((hash, v2));
    hash = digest((hash, v3));
    hash = digest((hash, v4));
    hash
}
