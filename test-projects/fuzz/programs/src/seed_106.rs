use crate::support::*;
use core::sync::atomic::Ordering::*;
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
struct T0(usize, usize);
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
#[repr(C, packed)]
struct T2(u32, u128, u16);
pub fn main(cx: &Context) -> u64 {
    let fuel = 2u32;
    let mut v0: T2 = T2(
        (cx.word(36) as u32),
        (((cx.word(30) as u128) << 64) ^ cx.word(17) as u128),
        (cx.word(2) as u16),
    );
    let mut v1: T2 = T2(
        (cx.word(56) as u32),
        (((cx.word(6) as u128) << 64) ^ cx.word(22) as u128),
        (cx.word(15) as u16),
    );
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: u16 = (cx.word(63) as u16);
    let mut v3: [T0; 2] = [
        T0((cx.word(48) as usize), (cx.word(16) as usize)),
        T0((cx.word(58) as usize), (cx.word(19) as usize)),
    ];
    let mut v4: u8 = (cx.word(29) as u8);
    v1.1 = (if ((v2 as u64) >= (v1.2 as u64)) {
        ((v2 as u128)
            & (*[&[cx.word(1), 7, cx.word(2)][..], &cx.input[3..]]
                [(cx.word(14) < cx.word(29)) as usize]
                .get((v4 as usize) % 4)
                .unwrap_or(&9) as u128))
    } else {
        (v1.2 as u128).rotate_left(99)
    });
    {
        let (at, item) =
            (((cx.word(62) as u64) as usize) % 2, ({ v3[((cx.word(1) as u64) as usize) % 2] }));
        v3.copy_within(..at, 1);
    }
    {
        let mut spare2 = v0;
        let r2 =
            if ((v4 as u16) > (127849595855147008522449u128 as u16)) { &mut v0 } else { &mut v1 };
        {
            v2 = (v2 as u16).wrapping_shl(90).checked_rem(((v4 as usize) as u16)).unwrap_or(3);
        }
    }
    {
        let mut spare2 = v4;
        let r2 = if (i128::MIN < (v1.0 as i128)) { &mut v4 } else { &mut spare2 };
        {
            match { ((cx.word(36) as u64) as usize) % 7 } {
                0 => {
                    (*r2) = (v2 as u8).rotate_right(45);
                    v3[((cx.word(28) as u64) as usize) % 2].1 =
                        (*[&TABLE[..], &TABLE[..]][(cx.word(37) < cx.word(12)) as usize]
                            .get(((*r2) as usize) % 4)
                            .unwrap_or(&9) as usize)
                            .wrapping_shr((v1.1 as u32))
                            .saturating_sub((v1.0 as usize).checked_rem(usize::MAX).unwrap_or(3));
                }
                1 | 5 => {
                    v2 = 3u16;
                    (*r2) = ((v2 as u8).leading_zeros() as u8);
                }
                2..=3 => {
                    v3[((cx.word(49) as u64) as usize) % 2] = T0((v2 as usize), (v2 as usize));
                }
                _ => {}
            }
        }
    }
    v3 = ({ v3 });
    v4 = (v3[(v4 as usize) % 2].1 as u8);
    {
        let mut spare2 = v4;
        let r2 = if (3usize >> 56 & 1 == 0) { &mut v4 } else { &mut spare2 };
        {
            if (((*r2) as u8) <= (v0.2 as u8)) && ((cx.word(30) as u64) as usize) % 4 == 1 {
                return (if (((*r2) as u16) != ((*r2) as u16)) { u64::MIN } else { (v0.1 as u64) });
            }
            {
                let mut spare1 = v3;
                let r1 = if ((802485961984785u128 as isize) < ((*r2) as isize)) {
                    &mut v3
                } else {
                    &mut spare1
                };
                {
                    v0 = ({ v1 });
                    v2 = (if (u128::MAX > ((*r2) as u128)) {
                        ((*r2) as u16).wrapping_mul(
                            (*[&[cx.word(1), 7, cx.word(2)][..], &[cx.word(1), 7, cx.word(2)][..]]
                                [(cx.word(10) < cx.word(59)) as usize]
                                .get(((cx.word(12) as u64) as usize) % 4)
                                .unwrap_or(&9) as u16),
                        )
                    } else {
                        ((v1.1 as u32) as u16)
                    });
                }
            }
        }
    }
    let mut hash = 0;
    hash = digest((hash, v0));
    hash = digest((hash, v1));
    hash = digest((hash, v2));
    hash = digest((hash, v3));
    hash = digest((hash, v4));
    hash
}
