use crate::support::*;
use core::sync::atomic::{Ordering::*, *};
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
#[repr(C, packed)]
struct T1(i32, u16, Option<i128>, Option<i128>);
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
struct T2(u64, Option<i128>);
fn f0(cx: &Context, fuel: u32, a: &mut T1, mut b: Option<i128>) -> Option<i128> {
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: u16 = (cx.word(8) as u16);
    let mut v3: T2 = T2(
        (cx.word(57) as u64),
        (if (cx.word(22) < cx.word(61)) {
            Some((((cx.word(11) as i128) << 64) ^ cx.word(28) as i128))
        } else {
            None
        }),
    );
    'l0: for mut i0 in (0..((v2 as usize) % 5) as u32).rev() {
        match { (*a).2 } {
            Some(mut m1) => {
                b = ({ v3.1 });
            }
            _ => {}
        }
        (*a).3 = (if (cx.word(0) < cx.word(13)) {
            Some((q.get::<i32>((v2 as usize)) as i128))
        } else {
            None
        });
    }
    if fuel > 0 {
        let value = ({ b });
        v3.1 = f0(cx, fuel - 1, &mut (*a), value);
    }
    v3 = T2((cx.word(44) as u64), ({ b }));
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
    let mut v0: T1 = T1(
        (cx.word(19) as i32),
        (cx.word(50) as u16),
        (if (cx.word(39) < cx.word(27)) {
            Some((((cx.word(60) as i128) << 64) ^ cx.word(32) as i128))
        } else {
            None
        }),
        (if (cx.word(4) < cx.word(62)) {
            Some((((cx.word(56) as i128) << 64) ^ cx.word(42) as i128))
        } else {
            None
        }),
    );
    let mut v1: Option<i128> = (if (cx.word(2) < cx.word(39)) {
        Some((((cx.word(8) as i128) << 64) ^ cx.word(29) as i128))
    } else {
        None
    });
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: u8 = (cx.word(52) as u8);
    let mut v3: u16 = (cx.word(45) as u16);
    let mut v4: T1 = T1(
        (cx.word(37) as i32),
        (cx.word(56) as u16),
        (if (cx.word(7) < cx.word(44)) {
            Some((((cx.word(29) as i128) << 64) ^ cx.word(32) as i128))
        } else {
            None
        }),
        (if (cx.word(18) < cx.word(5)) {
            Some((((cx.word(44) as i128) << 64) ^ cx.word(15) as i128))
        } else {
            None
        }),
    );
    if fuel > 0 {
        let value = ({ v1 });
        v1 = core::hint::black_box([
            &f0 as &dyn Fn(&Context, u32, &mut T1, Option<i128>) -> Option<i128>,
            &|cx: &Context, fuel, a: &mut T1, b| f0(cx, fuel / 2, a, b),
        ])[((cx.word(16) as u64) as usize) % 2](cx, fuel - 1, &mut v0, value);
    }
    {
        let mut spare2 = v0;
        let r2 = if ((14575u128 as i128)
            != (*[&cx.input[3..], &[cx.word(1), 7, cx.word(2)][..]]
                [(cx.word(63) < cx.word(29)) as usize]
                .get(((cx.word(15) as u64) as usize) % 4)
                .unwrap_or(&9) as i128))
        {
            &mut v0
        } else {
            &mut v4
        };
        {
            cx.private.copy_from((v3 as usize), p, (v3 as usize), 17);
        }
    }
    v3 = (((cx.private.get_unaligned::<u64>(((cx.word(45) as u64) as usize)) as u16).leading_ones()
        as u16)
        .abs_diff((cx.word(43) as u16).swap_bytes()) as u16);
    {
        let mut spare2 = v4;
        let r2 = if ((v3 as i64) < (cx.word(22) as i64)) { &mut v4 } else { &mut v0 };
        {
            v1 = ({ v1 });
            v2 = ((*[&TABLE[..], &[cx.word(1), 7, cx.word(2)][..]]
                [(cx.word(10) < cx.word(6)) as usize]
                .get(((cx.word(33) as u64) as usize) % 4)
                .unwrap_or(&9) as u8)
                | (9449582967276471729u128 as u8))
                .rotate_left(91);
        }
    }
    'l0: for mut i0 in 1..=(((cx.word(12) as u64) as usize) % 5) as u32 {
        'l1: for mut i1 in (0..((v3 as usize) % 5) as u32 * 2).step_by(3) {
            v3 = (*[&cx.input[3..], &cx.input[3..]][(cx.word(8) < cx.word(3)) as usize]
                .get((v3 as usize) % 4)
                .unwrap_or(&9) as u16)
                .reverse_bits()
                .wrapping_mul(((i0 as u16) / 127));
            v1 = ({ v0.3 });
        }
        if fuel > 0 {
            let value = (if (cx.word(37) < cx.word(2)) {
                Some(
                    (*[&[cx.word(1), 7, cx.word(2)][..], &[cx.word(1), 7, cx.word(2)][..]]
                        [(cx.word(36) < cx.word(31)) as usize]
                        .get(((cx.word(40) as u64) as usize) % 4)
                        .unwrap_or(&9) as i128),
                )
            } else {
                None
            });
            v1 = f0(cx, fuel - 1, &mut v4, value);
        }
    }
    cx.shared.fill(((cx.word(54) as u64) as usize), ((cx.word(49) as u64) as usize), (u8::MIN + 1));
    'l0: for mut i0 in (0..(((cx.word(55) as u64) as usize) % 5) as u32).rev() {
        match { ((cx.word(54) as u64) as usize) % 7 } {
            0 => {
                v0.1 = (((*[&[cx.word(1), 7, cx.word(2)][..], &TABLE[..]]
                    [(cx.word(36) < cx.word(20)) as usize]
                    .get(((cx.word(28) as u64) as usize) % 4)
                    .unwrap_or(&9) as i32) as u16)
                    & (cx.private.get_unaligned::<u128>(((cx.word(4) as u64) as usize)) as u16)
                        .wrapping_shl(93));
            }
            1 | 5 => {
                if fuel > 0 {
                    let value = ({ v4.3 });
                    v1 = f0(cx, fuel - 1, &mut v0, value);
                }
                v3 = ((v4.0 as u16).count_ones() as u16)
                    .wrapping_add(((9712096999964886298u128 as u16) & (u16::MIN)));
            }
            2..=3 => {
                cx.shared.set_unaligned(
                    (v3 as usize),
                    ((608878367782279411040456u128 as u32) as f64 * 0.3),
                );
            }
            _ => {}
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
