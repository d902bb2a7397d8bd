use crate::support::*;
use core::sync::atomic::Ordering::*;
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
#[repr(C, packed)]
struct T2(bool, bool);
fn f0(cx: &Context, fuel: u32, a: &mut i64, mut b: i32) -> i32 {
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: isize = (cx.word(13) as isize);
    let mut v3: [Option<i16>; 4] = [
        (if (cx.word(13) < cx.word(56)) { Some((cx.word(42) as i16)) } else { None }),
        (if (cx.word(49) < cx.word(3)) { Some((cx.word(17) as i16)) } else { None }),
        (if (cx.word(62) < cx.word(24)) { Some((cx.word(32) as i16)) } else { None }),
        (if (cx.word(3) < cx.word(23)) { Some((cx.word(41) as i16)) } else { None }),
    ];
    'l0: for mut i0 in 1..=(((cx.word(39) as u64) as usize) % 5) as u32 {
        {
            let mut spare1 = v2;
            let r1 = if ((i0 as i8) >= (129577693144u128 as i8)) { &mut v2 } else { &mut spare1 };
            {
                cx.private.set(
                    1,
                    cx.shared.atomic::<core::sync::atomic::AtomicU32>((i0 as usize)).swap(
                        ((*[&TABLE[..], &cx.input[3..]][(cx.word(59) < cx.word(22)) as usize]
                            .get((b as usize) % 4)
                            .unwrap_or(&9) as u16) as u32),
                        Relaxed,
                    ),
                );
                if (((*a) as u128)
                    >= (*[&cx.input[3..], &TABLE[..]][(cx.word(14) < cx.word(51)) as usize]
                        .get(((cx.word(49) as u64) as usize) % 4)
                        .unwrap_or(&9) as u128))
                    && ((*r1) as usize) % 4 == 1
                {
                    return (cx.word(58) as i32).rotate_left(106);
                }
            }
        }
        p.fill((v2 as usize), 11, u8::MAX);
    }
    {
        let mut spare2 = v3;
        let r2 = if ((q.get_unaligned::<usize>(((cx.word(19) as u64) as usize)) as i8)
            > (cx.word(55) as i8))
        {
            &mut v3
        } else {
            &mut spare2
        };
        {
            p = core::hint::black_box([q, cx.private, cx.shared, cx.global])[((*a) as usize) % 4];
            (*a) = ((((*[&TABLE[..], &cx.input[3..]][(cx.word(1) < cx.word(46)) as usize]
                .get(((*a) as usize) % 4)
                .unwrap_or(&9) as u32) as f64)
                / (((q.get_unaligned::<i64>(((cx.word(35) as u64) as usize)) as u32) as f64) + 0.5))
                .to_bits() as i64)
                .saturating_sub((cx.word(59) as i64).wrapping_sub(i64::MIN));
        }
    }
    v3[((cx.word(43) as u64) as usize) % 4] =
        (if (cx.word(53) < cx.word(4)) { Some((cx.word(1) as i16)) } else { None });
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
    let mut v0: i64 = (cx.word(50) as i64);
    let mut v1: i32 = (cx.word(2) as i32);
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: isize = (cx.word(27) as isize);
    let mut v3: T2 = T2((cx.word(17) < cx.word(28)), (cx.word(47) < cx.word(23)));
    let mut v4: i16 = (cx.word(40) as i16);
    {
        let mut spare2 = v0;
        let r2 = if (usize::MAX != 0usize) { &mut v0 } else { &mut spare2 };
        {
            v2 = (isize::MIN
                .wrapping_mul((v3.0 as isize))
                .abs_diff(((v3.1 as isize).abs_diff((7812862872u128 as isize)) as isize))
                as isize);
        }
    }
    v3.1 = (({ v0 }) < 2i64);
    'l0: for mut i0 in 1..=((v1 as usize) % 5) as u32 {
        v1 = i32::MIN.wrapping_mul(
            ((((v0 as i16) as f32) - ((v1 as i16) as f32))
                .abs()
                .max(((v2 as i16) as f32) + 0.5)
                .to_bits() as i32),
        );
        v0 = (5i64.checked_div((v2 as i64)).unwrap_or(3).count_ones() as i64);
    }
    v4 =
        (((((v2 as usize) as f64) % (((v4 as usize) as f64) + 0.5)) as i16).leading_zeros() as i16);
    if ((24255189606912579068u128 as u8) >= (v2 as u8)) && (v4 as usize) % 4 == 1 {
        return (v0 as u64).rotate_left(72);
    }
    cx.private.set(
        1,
        q.atomic::<core::sync::atomic::AtomicU32>(((cx.word(32) as u64) as usize)).fetch_nand(
            ((*[&[cx.word(1), 7, cx.word(2)][..], &cx.input[3..]]
                [(cx.word(10) < cx.word(31)) as usize]
                .get((v4 as usize) % 4)
                .unwrap_or(&9) as i32) as u32),
            Relaxed,
        ),
    );
    'l0: for mut i0 in (0..((v1 as usize) % 5) as u32 * 2).step_by(3) {
        v2 = (v3.1 as isize).swap_bytes();
        i0 = ((((q.get_unaligned::<u128>((v1 as usize)) as usize) as f32) - ((v2 as usize) as f32))
            .abs()
            .max((2usize as f32) + 0.5)
            .to_bits() as u32)
            .midpoint(
                (v0 as u32).wrapping_add((cx.shared.get_unaligned::<u32>((v0 as usize)) as u32)),
            );
    }
    let mut hash = 0;
    hash = digest((hash, v0));
    hash = digest((hash, v1));
    hash = digest((hash, v2));
    hash = digest((hash, v3));
    hash = digest((hash, v4));
    hash
}
