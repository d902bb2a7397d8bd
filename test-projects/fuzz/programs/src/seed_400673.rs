use crate::support::*;
use core::sync::atomic::{Ordering::*, *};
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
#[repr(C, packed)]
struct T0(i16, Real<f32>);
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
#[repr(C, packed)]
struct T1(i32, T0, T0, i16);
fn f0(cx: &Context, fuel: u32, a: &mut i16, mut b: T1) -> T1 {
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: i64 = (cx.word(18) as i64);
    let mut v3: T0 = T0((cx.word(14) as i16), Real(cx.word(47) as i32 as f32 * 0.3));
    'l0: for mut i0 in (0..((v2 as usize) % 5) as u32 * 2).step_by(3) {
        cx.tally.add::<3>((v3.1.0.to_bits() as u64).wrapping_mul((v3.0 as u64)));
    }
    if (((cx.global.get::<usize>((v2 as usize)) as u128) % 10) > (u128::MIN).rotate_right(33)) {
        b = ({ b });
        b.2 = T0(
            (*[&[cx.word(1), 7, cx.word(2)][..], &[cx.word(1), 7, cx.word(2)][..]]
                [(cx.word(4) < cx.word(9)) as usize]
                .get(((*a) as usize) % 4)
                .unwrap_or(&9) as i16),
            Real((b.2.1.0)),
        );
    }
    match { ((cx.word(16) as u64) as usize) % 7 } {
        0 => {
            'l0: for mut i0 in 1..=(((cx.word(24) as u64) as usize) % 5) as u32 {
                i0 = ((*a) as u32)
                    .saturating_sub((cx.global.get_unaligned::<u64>((v2 as usize)) as u32))
                    .rotate_left(125);
            }
        }
        1 | 5 => {
            b.0 = ((i32::MAX).wrapping_mul((v2 as i32))
                | (7456298779u128 as i32).wrapping_sub(
                    (*[&[cx.word(1), 7, cx.word(2)][..], &cx.input[3..]]
                        [(cx.word(26) < cx.word(11)) as usize]
                        .get(((cx.word(23) as u64) as usize) % 4)
                        .unwrap_or(&9) as i32),
                ));
        }
        2..=3 => {
            v2 = (178028293139835268u128 as i64);
        }
        _ => {}
    }
    let mut hash = 0;
    hash = digest((hash, (*a)));
    hash = digest((hash, b));
    hash = digest((hash, v2));
    hash = digest((hash, v3));
    cx.global.set(7, hash ^ cx.global.get::<u64>(7));
    b
}
fn f1(cx: &Context, fuel: u32, a: &mut i16, mut b: T1) -> T1 {
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: i128 = (((cx.word(26) as i128) << 64) ^ cx.word(16) as i128);
    let mut v3: u8 = (cx.word(7) as u8);
    v2 = (((v3 as i128) as i128).wrapping_abs() as i128);
    {
        let mut spare2 = v3;
        let r2 = if ((cx.shared.get_unaligned::<i16>((v2 as usize)) as usize) >= (v2 as usize)) {
            &mut v3
        } else {
            &mut spare2
        };
        {
            if ((((*a) as u8) as i64) <= (i64::MAX / 2 + 1).wrapping_mul(((*r2) as i64))) {
                q.fill(
                    ((*a) as usize),
                    30,
                    (cx.shared.get_unaligned::<i16>(((*r2) as usize)) as u8),
                );
            } else {
                v2 ^= q
                    .atomic::<AtomicI32>(((*r2) as usize))
                    .compare_exchange(
                        q.atomic::<AtomicI32>(((*r2) as usize)).load(Relaxed) ^ (0i32 & 1),
                        (((*[&TABLE[..], &[cx.word(1), 7, cx.word(2)][..]]
                            [(cx.word(35) < cx.word(52)) as usize]
                            .get(((*a) as usize) % 4)
                            .unwrap_or(&9) as i32) as i32)
                            .saturating_neg() as i32),
                        Relaxed,
                        Relaxed,
                    )
                    .unwrap_or(5) as i128;
                (*a) = ((b.0 as i16) as i16);
            }
        }
    }
    b.2.1 = Real(((cx.global.get::<u8>((v2 as usize)) as u32) as f32 * 0.3));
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
    let mut v0: i16 = (cx.word(7) as i16);
    let mut v1: T1 = T1(
        (cx.word(38) as i32),
        T0((cx.word(49) as i16), Real(cx.word(58) as i32 as f32 * 0.3)),
        T0((cx.word(43) as i16), Real(cx.word(38) as i32 as f32 * 0.3)),
        (cx.word(30) as i16),
    );
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: isize = (cx.word(22) as isize);
    let mut v3: T1 = T1(
        (cx.word(0) as i32),
        T0((cx.word(48) as i16), Real(cx.word(7) as i32 as f32 * 0.3)),
        T0((cx.word(10) as i16), Real(cx.word(46) as i32 as f32 * 0.3)),
        (cx.word(2) as i16),
    );
    let mut v4: T0 = T0((cx.word(4) as i16), Real(cx.word(31) as i32 as f32 * 0.3));
    if (2u16 >= (v3.0 as u16)) && (v0 as usize) % 4 == 1 {
        return (if ((132490802342753535685428441087829105u128 as u16) < (v0 as u16)) {
            (p.get::<i8>((v0 as usize)) as u64)
        } else {
            (cx.shared.get::<u8>((v2 as usize)) as u64)
        });
    }
    'l0: for mut i0 in 0..(((cx.word(52) as u64) as usize) % 5) as u32 {
        p.copy_from((v2 as usize), q, ((cx.word(27) as u64) as usize), 19);
    }
    {
        let mut spare2 = v0;
        let r2 = if (4u64 > (q.get_unaligned::<i16>((v2 as usize)) as u64)) {
            &mut v0
        } else {
            &mut spare2
        };
        {
            if ((((*r2) as u8) <= (v3.3 as u8))
                || ((cx.shared.get_unaligned::<u8>((v2 as usize)) as isize)
                    > (v3.2.1.0.to_bits() as isize)))
            {
                v1.2.0 = (if (7usize > (60432449u128 as usize)) {
                    ((*r2) as i16).rotate_left((v1.2.1.0.to_bits() as u32))
                } else {
                    ((v3.1.1.0.to_bits() as i16) / 3)
                });
                q = if ((cx.global.get::<usize>(((cx.word(0) as u64) as usize)) as i8) >> 4 & 1
                    == 0)
                {
                    cx.global
                } else {
                    cx.global
                };
            }
            v2 ^= cx
                .private
                .atomic::<AtomicU32>((v2 as usize))
                .compare_exchange(
                    cx.private.atomic::<AtomicU32>((v2 as usize)).load(Relaxed)
                        ^ ((v3.2.0 as u32) & 1),
                    ((*[&cx.input[3..], &TABLE[..]][(cx.word(17) < cx.word(19)) as usize]
                        .get(((cx.word(53) as u64) as usize) % 4)
                        .unwrap_or(&9) as u32)
                        | (v4.0 as u32)),
                    SeqCst,
                    Relaxed,
                )
                .unwrap_or(5) as isize;
        }
    }
    p = if ((v2 as u8) >= 8u8) { q } else { cx.global };
    v1.0 = ((v2 as i32)
        .checked_rem((q.get_unaligned::<u128>((v0 as usize)) as i32))
        .unwrap_or(3)
        .trailing_zeros() as i32);
    if (((v1.3 as i128) as u64)
        >= (if ((cx.shared.get::<u64>(((cx.word(56) as u64) as usize)) as i8) >= (v4.0 as i8)) {
            (v1.3 as u64)
        } else {
            (v0 as u64)
        }))
    {
        if ((v0 as u128) != (v1.0 as u128)) && ((cx.word(53) as u64) as usize) % 4 == 1 {
            return (v4.1.0.to_bits() as u64);
        }
    } else {
        v0 ^= cx
            .global
            .atomic::<AtomicI16>((v0 as usize))
            .fetch_max((v0 as i16).wrapping_mul((i16::MIN + 1)), Acquire) as i16;
    }
    if fuel > 0 {
        let value = ({ v3 });
        v1 = f1(cx, fuel - 1, &mut v0, value);
    }
    let mut hash = 0;
    hash = digest((hash, v0));
    hash = digest((hash, v1));
    hash = digest((hash, v2));
    hash = digest((hash, v3));
    hash = digest((hash, v4));
    hash
}
