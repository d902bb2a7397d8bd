use crate::support::*;
use core::sync::atomic::{Ordering::*, *};
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
struct T2(Real<f32>, bool, Option<bool>, u8);
pub fn main(cx: &Context) -> u64 {
    let fuel = 2u32;
    let mut v0: T2 = T2(
        Real(cx.word(5) as i32 as f32 * 0.3),
        (cx.word(5) < cx.word(39)),
        (if (cx.word(53) < cx.word(15)) { Some((cx.word(19) < cx.word(12))) } else { None }),
        (cx.word(58) as u8),
    );
    let mut v1: T2 = T2(
        Real(cx.word(42) as i32 as f32 * 0.3),
        (cx.word(4) < cx.word(63)),
        (if (cx.word(22) < cx.word(56)) { Some((cx.word(1) < cx.word(46))) } else { None }),
        (cx.word(20) as u8),
    );
    let (mut p, mut q) = (cx.private, cx.shared);
    start_cooperating(cx);
    let mut v2: isize = (cx.word(57) as isize);
    let mut v3: Option<i16> =
        (if (cx.word(21) < cx.word(57)) { Some((cx.word(17) as i16)) } else { None });
    let mut v4: u64 = (cx.word(50) as u64);
    for _ in 0..cx.input[62] % 3 {
        v0.0 = Real(settle(
            (((cx.single(26) as f32) as f32 as f32).min(
                (cx.single(48) as f32).copysign(settle(((6i16.trailing_zeros() as i16) as f32))),
            ) + 0.0),
        ));
        for _ in 0..cx.input[53] % 3 {
            v3 = (if (cx.word(55) < cx.word(26)) {
                Some(
                    (*[&cx.input[3..], &cx.input[3..]][(cx.word(20) < cx.word(21)) as usize]
                        .get((v2 as usize) % 4)
                        .unwrap_or(&9) as i16),
                )
            } else {
                None
            });
            v4 ^= tally_in_block::<6>((2935340429962771915405780095184712u128 as u64)) as u64;
        }
    }
    v4 ^= tally_in_block::<2>(
        (settle((cx.single(8) as f32).copysign(settle((((cx.word(38) as i16) as i16) as f32))))
            .to_bits() as u64),
    ) as u64;
    v1.3 ^= exchange(
        (v2 as u64).wrapping_sub((p.get::<isize>(((cx.word(16) as u64) as usize)) as u64)),
        (v2 as usize),
    ) as u8;
    v2 = ((((v1.3 as isize) as isize) as i64).signum() as isize);
    {
        let mut spare2 = v0;
        let r2 = if ((u8::MIN) > 5u8) { &mut v0 } else { &mut v1 };
        {
            v4 = (((*[&[cx.word(1), 7, cx.word(2)][..], &[cx.word(1), 7, cx.word(2)][..]]
                [(cx.word(11) < cx.word(6)) as usize]
                .get(((cx.word(43) as u64) as usize) % 4)
                .unwrap_or(&9) as u64)
                .wrapping_sub((v4 as u64)) as i64)
                .wrapping_abs() as u64);
            {
                let mut spare1 = (*r2);
                let r1 = if ((cx.private.get::<u32>((v2 as usize)) as u8) < 3u8) {
                    &mut (*r2)
                } else {
                    &mut spare1
                };
                {
                    cx.global.fill(
                        (v2 as usize),
                        17,
                        (cx.global.get_unaligned::<u16>((v2 as usize)) as u8),
                    );
                    v3 = (if (cx.word(8) < cx.word(13)) {
                        Some((cx.word(38) as i16))
                    } else {
                        None
                    });
                }
            }
        }
    }
    cx.global.set(
        2,
        tally_in_block::<5>(
            (settle(
                (((cx.double(58) as f64) + (cx.double(40) as f64))
                    - dcompute::math::mul_add(
                        ((v1.3 as i32).wrapping_sub((v4 as i32)) as f64),
                        (cx.double(19) as f64),
                        ((cx.shared.get::<i16>((v4 as usize)) as i32) as f64),
                    )),
            )
            .to_bits() as u64),
        ) as u64,
    );
    if (((5i16 as f64).to_bits() as i8) >= (cx.word(53) as i8).wrapping_add((i8::MAX / 2))) {
        'l0: for mut i0 in (0..(((cx.word(60) as u64) as usize) % 5) as u32).rev() {
            q.set_unaligned(
                ((cx.word(15) as u64) as usize),
                settle(
                    (((cx.single(52) as f32)
                        .max(((((v2 as i16) as i16).wrapping_neg() as i16) as f32))
                        + 0.0)
                        * ((0.5f32).max((cx.single(1) as f32)) + 0.0)),
                ),
            );
            p.set_unaligned(
                ((cx.word(54) as u64) as usize),
                settle(dcompute::math::sqrt(((-1.0f32) - (cx.single(59) as f32)))),
            );
        }
        match { ((cx.word(18) as u64) as usize) % 7 } {
            0 => {
                if ((u128::MAX / 2)
                    >= (cx.private.get::<u16>(((cx.word(37) as u64) as usize)) as u128))
                    && ((cx.word(39) as u64) as usize) % 4 == 1
                {
                    panic!("at {}", (v1.1 as i8) as i64);
                }
            }
            1 | 5 => {
                p = if ((v2 as i16) != (cx.word(19) as i16)) { cx.shared } else { q };
            }
            2..=3 => {
                p.set_unaligned(
                    (v2 as usize),
                    ((30507250058124757941u128 as i16).abs_diff(1i16) as i16),
                );
                q.set_unaligned(
                    ((cx.word(63) as u64) as usize),
                    6u16.checked_div((cx.word(48) as u16)).unwrap_or(3),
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
