use crate::support::*;
use core::sync::atomic::Ordering::*;
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
struct T1(u8, usize, [bool; 2], i8);
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
enum T2 {
    V0([bool; 2]),
    V1([bool; 2]),
    V2(bool),
    V3(u32),
}
fn f0(cx: &Context, fuel: u32, a: &mut i8, mut b: u16) -> u16 {
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: u8 = (cx.word(56) as u8);
    let mut v3: usize = (cx.word(27) as usize);
    v2 = (if (((219099823542991892538123121423499u128 as i8)
        > (p.get::<isize>((b as usize)) as i8))
        && ((v2 as u32) >> 10 & 1 == 0))
    {
        ((cx.private.get::<i8>(((*a) as usize)) as i64) as u8)
    } else {
        (((*a) as u8).cmp(&(v3 as u8)) as u8)
    });
    v2 = ((6u8 & (v2 as u8)) & (b as u8));
    b = (((*a) as u16)
        .wrapping_sub((v2 as u16))
        .cmp(&(((4u32 as f32) * (u32::MIN as f32) + ((19162u128 as u32) as f32)) as u16))
        as u16);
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
    let mut v0: i8 = (cx.word(28) as i8);
    let mut v1: u16 = (cx.word(41) as u16);
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: isize = (cx.word(48) as isize);
    let mut v3: u8 = (cx.word(29) as u8);
    let mut v4: i64 = (cx.word(42) as i64);
    v4 = ((((v2 as i64) as f64) % (((v0 as i64) as f64) + 0.5)).to_bits() as i64)
        .checked_div((v2 as i64).rotate_right(17))
        .unwrap_or(3);
    v1 = (v1 as u16).reverse_bits().wrapping_mul((4u16.cmp(&(v3 as u16)) as u16));
    p = core::hint::black_box([q, cx.private, cx.shared, cx.global])[(v3 as usize) % 4];
    q = if ((v3 as i64) >> 25 & 1 == 0) { p } else { p };
    match { (v3 as usize) % 7 } {
        0 => {
            if fuel > 0 {
                let value = (u16::MAX | (v0 as u16));
                v1 = f0(cx, fuel - 1, &mut v0, value);
            }
            v1 = 1u16;
        }
        1 | 5 => {
            v2 = 1isize.reverse_bits().wrapping_mul((v2 as isize).wrapping_sub((v1 as isize)));
            {
                let mut spare1 = v3;
                let r1 = if ((q.get_unaligned::<u64>((v1 as usize)) as u128) >= (v4 as u128)) {
                    &mut v3
                } else {
                    &mut spare1
                };
                {
                    v4 = (v2 as i64)
                        .wrapping_add((p.get::<i16>((v4 as usize)) as i64))
                        .wrapping_shr((333144522935357u128 as u32));
                }
            }
        }
        2..=3 => {
            cx.global.fill((v1 as usize), (v0 as usize), (474u128 as u8));
        }
        _ => {}
    }
    if p.is_before(p, (v4 as usize)) {
        q = if ((v2 as u8) > (v0 as u8)) { p } else { cx.private };
    } else {
        v2 = (129236567329u128 as isize).swap_bytes().wrapping_shr(
            (*[&[cx.word(1), 7, cx.word(2)][..], &[cx.word(1), 7, cx.word(2)][..]]
                [(cx.word(62) < cx.word(29)) as usize]
                .get((v3 as usize) % 4)
                .unwrap_or(&9) as u32),
        );
    }
    'l0: for mut i0 in (0..((v2 as usize) % 5) as u32 * 2).step_by(3) {
        v0 = (if ((v2 as i128) > (v0 as i128)) { (126832u128 as i8) } else { (i0 as i8) })
            .rotate_right(93);
    }
    let mut hash = 0;
    hash = digest((hash, v0));
    hash = digest((hash, v1));
    hash = digest((hash, v2));
    hash = digest((hash, v3));
    hash = digest((hash, v4));
    hash
}
