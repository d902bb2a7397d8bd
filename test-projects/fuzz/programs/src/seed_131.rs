use crate::support::*;
use core::sync::atomic::Ordering::*;
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
#[repr(C, packed)]
struct T0(usize, u16, u8);
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
#[repr(C, packed)]
struct T2(u8, u8, i64);
fn f0(cx: &Context, fuel: u32, a: &mut usize, mut b: T2) -> T2 {
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: u16 = (cx.word(39) as u16);
    let mut v3: T0 = T0((cx.word(26) as usize), (cx.word(51) as u16), (cx.word(56) as u8));
    {
        let mut spare2 = v3;
        let r2 = if ((b.0 as u8) >> 7 & 1 == 0) { &mut v3 } else { &mut spare2 };
        {
            (*a) = (cx.global.get::<i64>((v2 as usize)) as usize)
                .wrapping_add(
                    (*[&[cx.word(1), 7, cx.word(2)][..], &TABLE[..]]
                        [(cx.word(25) < cx.word(33)) as usize]
                        .get(((cx.word(38) as u64) as usize) % 4)
                        .unwrap_or(&9) as usize),
                )
                .checked_rem((b.0 as usize))
                .unwrap_or(3);
        }
    }
    b.0 = ((*a) as u8).wrapping_shr(105);
    v3.0 = (b.2 as usize);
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
    let mut v0: usize = (cx.word(23) as usize);
    let mut v1: T2 = T2((cx.word(43) as u8), (cx.word(28) as u8), (cx.word(33) as i64));
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: usize = (cx.word(36) as usize);
    let mut v3: u16 = (cx.word(46) as u16);
    let mut v4: [T0; 2] = [
        T0((cx.word(18) as usize), (cx.word(4) as u16), (cx.word(58) as u8)),
        T0((cx.word(18) as usize), (cx.word(31) as u16), (cx.word(10) as u8)),
    ];
    {
        let mut spare2 = v3;
        let r2 = if (u8::MAX > (72541704367039722511315774618093821326u128 as u8)) {
            &mut v3
        } else {
            &mut spare2
        };
        {
            v4 = [
                T0(
                    (*[&cx.input[3..], &TABLE[..]][(cx.word(1) < cx.word(13)) as usize]
                        .get((v0 as usize) % 4)
                        .unwrap_or(&9) as usize),
                    ((*r2) as u16),
                    (v4[(v2 as usize) % 2].2 as u8),
                ),
                T0(
                    (*[&cx.input[3..], &TABLE[..]][(cx.word(30) < cx.word(7)) as usize]
                        .get((v0 as usize) % 4)
                        .unwrap_or(&9) as usize),
                    (q.get_unaligned::<u16>(((cx.word(24) as u64) as usize)) as u16),
                    u8::MAX,
                ),
            ];
        }
    }
    v0 = ((v3 as u64) as usize).wrapping_add((v0 as usize));
    if (({ v1 }) == T2(u8::MAX, (v0 as u8), 2i64)) {
        v4[((cx.word(57) as u64) as usize) % 2].1 = ((v0 as isize) as u16).wrapping_shr(8u32);
    } else {
        v0 = (v1.1 as usize)
            .wrapping_add((v2 as usize))
            .wrapping_add((p.get::<i16>(((cx.word(57) as u64) as usize)) as usize));
    }
    {
        let mut spare2 = v3;
        let r2 = if ((v0 as isize) >> 26 & 1 == 0) { &mut v3 } else { &mut spare2 };
        {
            if ((q.get::<i16>((v2 as usize)) as u8) as u128)
                .overflowing_add(((v4[((*r2) as usize) % 2].0 as isize) as u128))
                .1
            {
                (*r2) = (10463924664473044075121357216249u128 as u16);
                if fuel > 0 {
                    let value = ({ v1 });
                    v1 = [f0, f0][((*r2) as usize) % 2](cx, fuel - 1, &mut v0, value);
                }
            }
        }
    }
    p.set((v3 as usize), ((cx.private.get::<i8>(((cx.word(1) as u64) as usize)) as i32) as isize));
    cx.global.fill((v2 as usize), (v3 as usize), (cx.shared.get::<u32>((v2 as usize)) as u8));
    v0 = (v4[(v0 as usize) % 2].1 as usize);
    let mut hash = 0;
    hash = digest((hash, v0));
    hash = digest((hash, v1));
    hash = digest((hash, v2));
    hash = digest((hash, v3));
    hash = digest((hash, v4));
    hash
}
