use crate::support::*;
use core::sync::atomic::Ordering::*;
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
struct T0(i128, i32);
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
enum T2 {
    V0(bool),
    V1(T0),
    V2(T0),
}
fn f0(cx: &Context, fuel: u32, a: &mut usize, mut b: i64) -> i64 {
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: u128 = (((cx.word(32) as u128) << 64) ^ cx.word(8) as u128);
    let mut v3: u64 = (cx.word(14) as u64);
    if ((82833572087070117877u128 as usize) != (v3 as usize)) && (v3 as usize) % 4 == 1 {
        return (v3 as i64).rotate_left(78);
    }
    (*a) = (4851615156384251766838532323980u128 as usize)
        .saturating_add((b as usize))
        .rotate_left((30u128 as u32));
    {
        let mut spare2 = v2;
        let r2 = if ((v2 as u64) > u64::MAX) { &mut v2 } else { &mut spare2 };
        {
            match { (v3 as usize) % 7 } {
                0 => {
                    v3 = (6u64 ^ u64::MAX).reverse_bits();
                }
                1 | 5 => {
                    (*r2) = (6u128.abs_diff(((*a) as u128)) as u128).wrapping_mul((v3 as u128));
                    b = (*[&TABLE[..], &cx.input[3..]][(cx.word(45) < cx.word(48)) as usize]
                        .get(((*r2) as usize) % 4)
                        .unwrap_or(&9) as i64)
                        .checked_rem(
                            (*[&[cx.word(1), 7, cx.word(2)][..], &[cx.word(1), 7, cx.word(2)][..]]
                                [(cx.word(43) < cx.word(24)) as usize]
                                .get(((*a) as usize) % 4)
                                .unwrap_or(&9) as i64),
                        )
                        .unwrap_or(3)
                        .wrapping_sub((b as i64));
                }
                2..=3 => {
                    v3 = (if (((*[&TABLE[..], &TABLE[..]][(cx.word(3) < cx.word(11)) as usize]
                        .get((b as usize) % 4)
                        .unwrap_or(&9) as i64)
                        >= ((*r2) as i64))
                        || (((*r2) as u8) >> 7 & 1 == 0))
                    {
                        (1u64 | ((*a) as u64))
                    } else {
                        (b as u64).rotate_right((3735354326607545203036u128 as u32))
                    });
                    b = (i128::MIN.wrapping_neg() as i64);
                }
                _ => {}
            }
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
fn f1(cx: &Context, fuel: u32, a: &mut usize, mut b: i64) -> i64 {
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: u16 = (cx.word(28) as u16);
    let mut v3: [i64; 2] = [(cx.word(26) as i64), (cx.word(27) as i64)];
    v3[(v2 as usize) % 2] = (i64::MIN.saturating_sub(i64::MIN).leading_zeros() as i64);
    'l0: for mut i0 in 0..((v2 as usize) % 5) as u32 {
        i0 = (282322372253213719089701225932166189u128 as u32);
    }
    'l0: for mut i0 in (0..(((cx.word(18) as u64) as usize) % 5) as u32).rev() {
        v3[((*a) as usize) % 2] = (v2 as i64);
        'l1: for mut i1 in 0..(((*a) as usize) % 5) as u32 {
            if fuel > 0 {
                let value = (5i64.count_ones() as i64);
                v3[(i0 as usize) % 2] =
                    core::hint::black_box([
                        &f0 as &dyn Fn(&Context, u32, &mut usize, i64) -> i64,
                        &|cx: &Context, fuel, a: &mut usize, b| f0(cx, fuel / 2, a, b),
                    ])[(v2 as usize) % 2](cx, fuel - 1, &mut (*a), value);
            }
            v3[(b as usize) % 2] = (if (((v2 as usize) < (1190534721215u128 as usize))
                && ((i1 as i32)
                    >= (*[&[cx.word(1), 7, cx.word(2)][..], &TABLE[..]]
                        [(cx.word(33) < cx.word(8)) as usize]
                        .get((i0 as usize) % 4)
                        .unwrap_or(&9) as i32)))
            {
                ((*a) as i64)
            } else {
                (i0 as i64).checked_div((i1 as i64)).unwrap_or(3)
            });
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
    let mut v0: usize = (cx.word(50) as usize);
    let mut v1: i64 = (cx.word(2) as i64);
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: usize = (cx.word(22) as usize);
    let mut v3: u16 = (cx.word(3) as u16);
    let mut v4: u64 = (cx.word(59) as u64);
    v4 = 3u64.wrapping_sub((v4 as u64)).wrapping_sub(
        ((v1 as u64)
            | (*[&cx.input[3..], &cx.input[3..]][(cx.word(54) < cx.word(6)) as usize]
                .get((v1 as usize) % 4)
                .unwrap_or(&9) as u64)),
    );
    v4 = ((v2 as u64) as u64);
    v3 = (v4 as u16).midpoint((if ((v0 as i32) <= (v0 as i32)) { u16::MAX } else { (v3 as u16) }));
    v3 = (v1 as u16).wrapping_sub((v0 as u16)).saturating_add(
        (87707826362070246879169572391240u128 as u16).wrapping_mul(
            (*[&cx.input[3..], &TABLE[..]][(cx.word(58) < cx.word(39)) as usize]
                .get((v1 as usize) % 4)
                .unwrap_or(&9) as u16),
        ),
    );
    match { (v3 as usize) % 7 } {
        0 => {
            v4 = (v1 as u64).wrapping_shl((v4 as u32));
        }
        1 | 5 => {
            if ((v2 as i128) != (v1 as i128)) && (v4 as usize) % 4 == 1 {
                return (v0 as u64).rotate_right(15);
            }
        }
        2..=3 => {
            if fuel > 0 {
                let value = (v0 as i64);
                v1 = f0(cx, fuel - 1, &mut v2, value);
            }
        }
        _ => {}
    }
    v0 = ((*[&[cx.word(1), 7, cx.word(2)][..], &TABLE[..]][(cx.word(59) < cx.word(11)) as usize]
        .get((v2 as usize) % 4)
        .unwrap_or(&9) as usize)
        | (3i32 as usize));
    v1 = (v2 as i64)
        .checked_rem((if (u16::MIN != (0u128 as u16)) { (v1 as i64) } else { (v4 as i64) }))
        .unwrap_or(3);
    let mut hash = 0;
    hash = digest((hash, v0));
    hash = digest((hash, v1));
    hash = digest((hash, v2));
    hash = digest((hash, v3));
    hash = digest((hash, v4));
    hash
}
