use crate::support::*;
use core::sync::atomic::{Ordering::*, *};
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
enum T0 {
    V0(bool),
    V1(u16),
    V2(i16),
    V3(bool),
}
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
enum T1 {
    V0(T0),
    V1(T0),
    V2(bool),
    V3(T0),
}
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
enum T2 {
    V0(i8),
    V1(usize),
    V2(u8),
    V3(bool),
}
fn f0(cx: &Context, fuel: u32, a: &mut T1, mut b: T1) -> T1 {
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: i64 = (cx.word(59) as i64);
    let mut v3: T2 = (if (cx.word(4) < cx.word(58)) {
        T2::V3((cx.word(59) < cx.word(26)))
    } else {
        T2::V1((cx.word(37) as usize))
    });
    cx.global.set(
        2,
        cx.shared
            .atomic::<AtomicUsize>(((cx.word(51) as u64) as usize))
            .fetch_nand((cx.word(20) as usize), Relaxed) as u64,
    );
    cx.global.set(
        2,
        q.atomic::<AtomicI64>(((cx.word(41) as u64) as usize)).fetch_min(
            (*[&cx.input[3..], &TABLE[..]][(cx.word(52) < cx.word(15)) as usize]
                .get(((cx.word(3) as u64) as usize) % 4)
                .unwrap_or(&9) as i64),
            SeqCst,
        ) as u64,
    );
    v3 = ({ v3 });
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
    let mut v0: T1 = (if (cx.word(53) < cx.word(13)) {
        T1::V0(
            (if (cx.word(19) < cx.word(6)) {
                T0::V0((cx.word(23) < cx.word(46)))
            } else {
                T0::V2((cx.word(14) as i16))
            }),
        )
    } else {
        T1::V3(
            (if (cx.word(51) < cx.word(52)) {
                T0::V2((cx.word(47) as i16))
            } else {
                T0::V1((cx.word(29) as u16))
            }),
        )
    });
    let mut v1: T1 = (if (cx.word(58) < cx.word(52)) {
        T1::V3(
            (if (cx.word(22) < cx.word(40)) {
                T0::V0((cx.word(5) < cx.word(59)))
            } else {
                T0::V0((cx.word(38) < cx.word(3)))
            }),
        )
    } else {
        T1::V0(
            (if (cx.word(62) < cx.word(19)) {
                T0::V1((cx.word(3) as u16))
            } else {
                T0::V3((cx.word(49) < cx.word(35)))
            }),
        )
    });
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: i128 = (((cx.word(20) as i128) << 64) ^ cx.word(44) as i128);
    let mut v3: u16 = (cx.word(61) as u16);
    let mut v4: i16 = (cx.word(27) as i16);
    v4 = ((50617291904934837310074u128 as i16).trailing_zeros() as i16).saturating_mul(
        (v3 as i16).wrapping_shl(
            (*[&cx.input[3..], &cx.input[3..]][(cx.word(29) < cx.word(19)) as usize]
                .get((v2 as usize) % 4)
                .unwrap_or(&9) as u32),
        ),
    );
    if ((*[&cx.input[3..], &cx.input[3..]][(cx.word(62) < cx.word(24)) as usize]
        .get(((cx.word(56) as u64) as usize) % 4)
        .unwrap_or(&9) as u16)
        <= ((v3 as u16) % 127))
    {
        match { v1 } {
            T1::V0(mut m1) => {
                v0 = ({ v1 });
                v1 = (if (cx.word(37) < cx.word(27)) {
                    T1::V2(((v2 as u64) >> 25 & 1 == 0))
                } else {
                    T1::V2(((cx.word(37) as u32) < (cx.word(50) as u32)))
                });
            }
            T1::V1(mut m1) => {
                v3 = ((((cx.double(6) as f64) * (cx.double(11) as f64)) * (1.0f64).abs()) as u16);
            }
            T1::V2(mut m1) => {
                v0 = ({ v1 });
                v1 = ({ v1 });
            }
            T1::V3(mut m1) => {
                cx.tally.add::<1>(((u64::MAX) | (cx.word(39) as u64)));
            }
            _ => {}
        }
    } else {
        match { v1 } {
            T1::V0(mut m1) => {
                if ((v2 as i8) >> 6 & 1 == 0) && (v2 as usize) % 4 == 1 {
                    return ((v4 as u16) as u64);
                }
            }
            T1::V1(mut m1) => {
                cx.tally.add::<0>((cx.word(59) as u64).wrapping_add((cx.word(16) as u64)));
            }
            T1::V2(mut m1) => {
                cx.tally.add::<7>(((v3 as u16) as u64));
                v2 =
                    (((((cx.word(16) as i128) << 64) ^ cx.word(40) as i128) as i128).wrapping_abs()
                        as i128)
                        .rotate_right(58);
            }
            T1::V3(mut m1) => {
                cx.tally.add::<3>(((v4 as u64).leading_zeros() as u64));
                v1 = ({ v0 });
            }
            _ => {}
        }
        if ((v3 as i8) >> 7 & 1 == 0) && ((cx.word(40) as u64) as usize) % 4 == 1 {
            panic!("at {}", (v2 as isize) as i64);
        }
    }
    v0 = (if (cx.word(34) < cx.word(24)) {
        T1::V1(
            (if (cx.word(41) < cx.word(18)) { T0::V1((v4 as u16)) } else { T0::V2((v2 as i16)) }),
        )
    } else {
        T1::V0(
            (if (cx.word(4) < cx.word(7)) {
                T0::V0(((i128::MAX / 2) < (v4 as i128)))
            } else {
                T0::V2((i16::MAX))
            }),
        )
    });
    cx.global.set(
        2,
        q.atomic::<AtomicIsize>((v4 as usize)).fetch_or(
            (*[&TABLE[..], &[cx.word(1), 7, cx.word(2)][..]][(cx.word(40) < cx.word(54)) as usize]
                .get((v2 as usize) % 4)
                .unwrap_or(&9) as isize),
            AcqRel,
        ) as u64,
    );
    'l0: for mut i0 in (0..((v4 as usize) % 5) as u32 * 2).step_by(3) {
        i0 = ((cx.word(40) as u32).swap_bytes().count_ones() as u32);
        {
            let mut spare1 = v4;
            let r1 = if ((88534958243364841986147563051935250108u128 as isize) <= (v3 as isize)) {
                &mut v4
            } else {
                &mut spare1
            };
            {
                v3 = (((i0 as u16) as i16).saturating_abs() as u16).wrapping_add((v2 as u16));
                if fuel > 0 {
                    let value = ({ v0 });
                    v1 = f0(cx, fuel - 1, &mut v0, value);
                }
            }
        }
    }
    cx.global.set(
        2,
        q.atomic::<AtomicI8>((v4 as usize))
            .compare_exchange(
                q.atomic::<AtomicI8>((v4 as usize)).load(Relaxed) ^ ((v4 as i8) & 1),
                (2054639852952240559439076285u128 as i8).wrapping_mul((v4 as i8)),
                SeqCst,
                Relaxed,
            )
            .unwrap_or(5) as u64,
    );
    v3 = (u16::MIN + 1);
    let mut hash = 0;
    hash = digest((hash, v0));
    hash = digest((hash, v1));
    hash = digest((hash, v2));
    hash = digest((hash, v3));
    hash = digest((hash, v4));
    hash
}
