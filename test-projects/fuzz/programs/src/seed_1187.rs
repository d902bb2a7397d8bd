use crate::support::*;
use core::sync::atomic::Ordering::*;
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
#[repr(C, packed)]
struct T0(i64, isize, i128, u16);
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
struct T1(u128, bool);
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
enum T2 {
    V0(T1),
    V1(bool),
    V2(T1),
}
fn f0(cx: &Context, fuel: u32, a: &mut T1, mut b: T0) -> T0 {
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: i64 = (cx.word(36) as i64);
    let mut v3: u16 = (cx.word(20) as u16);
    if (((*a).0 as isize) != (p.get_unaligned::<u8>((v2 as usize)) as isize))
        && (v3 as usize) % 4 == 1
    {
        return ({ b });
    }
    match { (v3 as usize) % 7 } {
        0 => {
            let mut spare1 = (*a);
            let r1 = if ((v3 as i32) < (20359646340659161374007477403090270400u128 as i32)) {
                &mut (*a)
            } else {
                &mut spare1
            };
            {
                q.set(
                    1,
                    p.atomic::<core::sync::atomic::AtomicU32>((v3 as usize))
                        .fetch_nand(((*r1).1 as u32).wrapping_add((v2 as u32)), Relaxed),
                );
                v3 = (*[&[cx.word(1), 7, cx.word(2)][..], &cx.input[3..]]
                    [(cx.word(55) < cx.word(4)) as usize]
                    .get((v2 as usize) % 4)
                    .unwrap_or(&9) as u16)
                    .wrapping_shl((b.0 as u32))
                    .checked_rem((8u128 as u16))
                    .unwrap_or(3);
            }
        }
        1 | 5 => {
            v3 = (0u16.wrapping_shl(3u32).abs_diff(
                ((4250131227227605915819104u128 as u16)
                    ^ (p.get_unaligned::<u128>(((cx.word(35) as u64) as usize)) as u16)),
            ) as u16);
            'l0: for mut i0 in 0..(((cx.word(2) as u64) as usize) % 5) as u32 {
                b.0 = ((((q.get::<i64>((v3 as usize)) as u32) as f64)
                    / (((4137425u128 as u32) as f64) + 0.5)) as i64);
                v2 = (*[&TABLE[..], &TABLE[..]][(cx.word(16) < cx.word(36)) as usize]
                    .get(((cx.word(32) as u64) as usize) % 4)
                    .unwrap_or(&9) as i64)
                    .checked_rem((((*a).0 as i64) ^ (751957581319338278556u128 as i64)))
                    .unwrap_or(3);
            }
        }
        2..=3 => {
            if (((i8::MIN >> 0 & 1 == 0)
                ^ ((617095226736946498801131102169u128 as u128)
                    <= (*[&cx.input[3..], &TABLE[..]][(cx.word(21) < cx.word(5)) as usize]
                        .get(((cx.word(24) as u64) as usize) % 4)
                        .unwrap_or(&9) as u128)))
                || ((cx.private.get_unaligned::<i64>((v3 as usize)) as u64) <= (v2 as u64)))
            {
                v3 = ((((v3 as i16) as f64)
                    / (((*[&cx.input[3..], &[cx.word(1), 7, cx.word(2)][..]]
                        [(cx.word(33) < cx.word(5)) as usize]
                        .get((v3 as usize) % 4)
                        .unwrap_or(&9) as i16) as f64)
                        + 0.5))
                    .to_bits() as u16);
                v2 = ((*a).1 as i64)
                    .wrapping_shr(15)
                    .checked_rem((v3 as i64).wrapping_neg())
                    .unwrap_or(3);
            }
        }
        _ => {}
    }
    if (6i32.overflowing_sub(i32::MAX).1
        && ((p.get::<i8>(((cx.word(14) as u64) as usize)) as u16)
            != (*[&[cx.word(1), 7, cx.word(2)][..], &[cx.word(1), 7, cx.word(2)][..]]
                [(cx.word(20) < cx.word(31)) as usize]
                .get((v2 as usize) % 4)
                .unwrap_or(&9) as u16)))
    {
        (*a).0 = (if ((39576346998u128 as u64) <= (v2 as u64)) {
            u128::MAX
        } else {
            (cx.global.get_unaligned::<u32>(((cx.word(29) as u64) as usize)) as u128)
        })
        .rotate_right((v2 as u32));
        v2 = (v3 as i64).reverse_bits();
    } else {
        v3 = (6613180298689u128 as u16);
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
    let mut v0: T1 =
        T1((((cx.word(41) as u128) << 64) ^ cx.word(4) as u128), (cx.word(19) < cx.word(25)));
    let mut v1: T0 = T0(
        (cx.word(13) as i64),
        (cx.word(21) as isize),
        (((cx.word(43) as i128) << 64) ^ cx.word(8) as i128),
        (cx.word(58) as u16),
    );
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: u32 = (cx.word(0) as u32);
    let mut v3: i128 = (((cx.word(16) as i128) << 64) ^ cx.word(62) as i128);
    let mut v4: T0 = T0(
        (cx.word(16) as i64),
        (cx.word(48) as isize),
        (((cx.word(54) as i128) << 64) ^ cx.word(33) as i128),
        (cx.word(62) as u16),
    );
    v4.1 = (if ((v2 as u8) > (cx.shared.get::<isize>(((cx.word(8) as u64) as usize)) as u8)) {
        (cx.private.get::<i8>(((cx.word(28) as u64) as usize)) as isize)
            .wrapping_mul((40615u128 as isize))
    } else {
        (*[&[cx.word(1), 7, cx.word(2)][..], &[cx.word(1), 7, cx.word(2)][..]]
            [(cx.word(59) < cx.word(17)) as usize]
            .get(((cx.word(15) as u64) as usize) % 4)
            .unwrap_or(&9) as isize)
            .wrapping_add(3isize)
    });
    {
        let mut spare2 = v2;
        let r2 = if ((v1.0 as u64) > u64::MIN) { &mut v2 } else { &mut spare2 };
        {
            {
                let mut spare1 = v3;
                let r1 = if (5isize >= ((*r2) as isize)) { &mut v3 } else { &mut spare1 };
                {
                    (*r2) = ((*r1) as u32);
                    (*r1) = ((v1.2 as i128).rotate_right(34).leading_zeros() as i128);
                }
            }
        }
    }
    v0.0 = ((((v0.1 as i64) as f32) - (i64::MAX as f32))
        .abs()
        .max(((q.get_unaligned::<i128>((v3 as usize)) as i64) as f32) + 0.5)
        .to_bits() as u128);
    'l0: for mut i0 in (0..((v3 as usize) % 5) as u32 * 2).step_by(3) {
        'l1: for mut i1 in 0..((v3 as usize) % 5) as u32 {
            v3 = (((v0.1 as u16) as i128) & (i1 as i128).midpoint((v2 as i128)));
            if fuel > 0 {
                let value = T0(
                    (v1.1 as i64),
                    (i0 as isize),
                    (cx.private.get_unaligned::<u64>((v3 as usize)) as i128),
                    (i1 as u16),
                );
                v4 = f0(cx, fuel - 1, &mut v0, value);
            }
        }
        v3 = (if ((v2 as usize) <= (q.get::<usize>((v3 as usize)) as usize)) {
            (31904541364353066167969155u128 as i128).wrapping_add((v1.2 as i128))
        } else {
            (358825248842953795154623u128 as i128)
        });
    }
    {
        let mut spare2 = v3;
        let r2 = if (6u16 < (v4.3 as u16)) { &mut v3 } else { &mut spare2 };
        {
            if (((v0.1 as u16) ^ (v1.3 as u16))
                >= ((v1.0 as u16)
                    & (q.get_unaligned::<u64>(((cx.word(23) as u64) as usize)) as u16)))
            {
                if (u128::MIN != (v0.1 as u128)) && ((*r2) as usize) % 4 == 1 {
                    return ((v2 as u64) | (562847038u128 as u64));
                }
            }
            v0.0 = (((v4.3 as u16) as u32) as u128);
        }
    }
    v4.0 = ((261062u128 as i64)
        | ((*[&TABLE[..], &[cx.word(1), 7, cx.word(2)][..]][(cx.word(57) < cx.word(15)) as usize]
            .get(((cx.word(1) as u64) as usize) % 4)
            .unwrap_or(&9) as i64)
            .count_ones() as i64));
    match { ((cx.word(59) as u64) as usize) % 7 } {
        0 => {
            v3 = 4i128.reverse_bits().wrapping_mul((v4.1 as i128).wrapping_add((v3 as i128)));
            q.set(
                (v2 as usize),
                ((((v3 as usize) as f64)
                    * ((1142886848029385030824550687262863u128 as usize) as f64)
                    + ((cx.shared.get_unaligned::<u64>(((cx.word(32) as u64) as usize)) as usize)
                        as f64))
                    .to_bits() as u8),
            );
        }
        1 | 5 => {
            q.copy_from(
                ((cx.word(54) as u64) as usize),
                p,
                ((cx.word(34) as u64) as usize),
                (v2 as usize),
            );
            {
                let mut spare1 = v0;
                let r1 = if ((v2 as i128) < (v3 as i128)) { &mut v0 } else { &mut spare1 };
                {
                    v3 = (if (v3 as i128).overflowing_mul((v2 as i128)).1 {
                        (v2 as i128).wrapping_sub((v2 as i128))
                    } else {
                        ((v3 as i128).abs_diff((v1.0 as i128)) as i128)
                    });
                    if (8i64 != ((*r1).1 as i64)) && ((cx.word(33) as u64) as usize) % 4 == 1 {
                        return (v2 as u64).wrapping_shr(((*r1).0 as u32));
                    }
                }
            }
        }
        2..=3 => {
            if (6usize > (191314185616798564682125882294u128 as usize)) && (v2 as usize) % 4 == 1 {
                return (if ((74u128 as u16) > (25336671944484260067261154945u128 as u16)) {
                    (cx.global.get_unaligned::<u128>((v3 as usize)) as u64)
                } else {
                    (v1.3 as u64)
                });
            }
            v0 = ({ v0 });
        }
        _ => {}
    }
    let mut hash = 0;
    hash = digest((hash, v0));
    hash = digest((hash, v1));
    hash = digest((hash, v2));
    hash = digest((hash, v3));
    hash = digest((hash, v4));
    hash
}
