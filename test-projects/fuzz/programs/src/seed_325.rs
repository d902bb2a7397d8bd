use crate::support::*;
use core::sync::atomic::Ordering::*;
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
struct T0(u64, i128, Real<f32>, usize);
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
enum T2 {
    V0(T0),
    V1(Real<f32>),
    V2(u64),
    V3([u8; 2]),
}
fn f0(cx: &Context, fuel: u32, a: &mut T2, mut b: T2) -> T2 {
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: i128 = (((cx.word(6) as i128) << 64) ^ cx.word(57) as i128);
    let mut v3: u8 = (cx.word(60) as u8);
    'l0: for mut i0 in (0..((v3 as usize) % 5) as u32).rev() {
        if u128::MAX.wrapping_shr((cx.word(46) as u32)).overflowing_sub(((v2 as usize) as u128)).1 {
            if fuel > 0 {
                let value = ({ b });
                b = f0(cx, fuel - 1, &mut b, value);
            }
        } else {
            v2 = i128::MAX.rotate_right((v2 as u32)).midpoint((2190099504820u128 as i128));
        }
        i0 = ((*[&cx.input[3..], &cx.input[3..]][(cx.word(56) < cx.word(12)) as usize]
            .get((i0 as usize) % 4)
            .unwrap_or(&9) as u32)
            .abs_diff(
                (if ((cx.word(55) as i16) < (v3 as i16)) {
                    (cx.word(6) as u32)
                } else {
                    (v2 as u32)
                }),
            ) as u32);
    }
    v2 = (v2 as i128).midpoint((31738247400440037u128 as i128).wrapping_shl(122));
    (*a) = (if (cx.word(50) < cx.word(17)) {
        T2::V1(Real(((361721856021816666920172008774u128 as u32) as f32 * 0.3)))
    } else {
        T2::V1(Real(((v3 as u32) as f32 * 0.3)))
    });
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
    let mut v0: T2 = (if (cx.word(35) < cx.word(22)) {
        T2::V3([(cx.word(2) as u8), (cx.word(14) as u8)])
    } else {
        T2::V2((cx.word(38) as u64))
    });
    let mut v1: T2 = (if (cx.word(57) < cx.word(8)) {
        T2::V0(T0(
            (cx.word(1) as u64),
            (((cx.word(63) as i128) << 64) ^ cx.word(52) as i128),
            Real(cx.word(1) as i32 as f32 * 0.3),
            (cx.word(6) as usize),
        ))
    } else {
        T2::V1(Real(cx.word(17) as i32 as f32 * 0.3))
    });
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: i32 = (cx.word(14) as i32);
    let mut v3: i8 = (cx.word(61) as i8);
    let mut v4: [u8; 2] = [(cx.word(7) as u8), (cx.word(19) as u8)];
    if (((((cx.word(34) as i128) << 64) ^ cx.word(44) as i128) as u128) >> 76 & 1 == 0) {
        if (((v3 as i128) & (v2 as i128)) != ((cx.word(34) as u32) as i128)) {
            v2 = (*[&[cx.word(1), 7, cx.word(2)][..], &TABLE[..]]
                [(cx.word(22) < cx.word(34)) as usize]
                .get((v2 as usize) % 4)
                .unwrap_or(&9) as i32)
                .midpoint((v3 as i32))
                .rotate_right(58);
            v3 = ((v2 as i128).wrapping_sub((660202180532454u128 as i128)) as i8);
        }
        {
            let mut spare1 = v0;
            let r1 = if (1u16 <= (v4[(v2 as usize) % 2] as u16)) { &mut v0 } else { &mut v1 };
            {
                (*r1) = ({ (*r1) });
            }
        }
    } else {
        if fuel > 0 {
            let value = ({ v0 });
            v0 = [f0, f0][(v2 as usize) % 2](cx, fuel - 1, &mut v1, value);
        }
        match { (v2 as usize) % 7 } {
            0 => {
                v1 = ({ v1 });
            }
            1 | 5 => {
                if fuel > 0 {
                    let value = ({ v1 });
                    v1 =
                        [f0, f0][((cx.word(47) as u64) as usize) % 2](cx, fuel - 1, &mut v1, value);
                }
                if fuel > 0 {
                    let value = (if (cx.word(57) < cx.word(20)) {
                        T2::V1(Real((u32::MIN as f32 * 0.3)))
                    } else {
                        T2::V0(T0(
                            (*[&TABLE[..], &[cx.word(1), 7, cx.word(2)][..]]
                                [(cx.word(20) < cx.word(37)) as usize]
                                .get(((cx.word(11) as u64) as usize) % 4)
                                .unwrap_or(&9) as u64),
                            (v3 as i128),
                            Real(((v3 as u32) as f32 * 0.3)),
                            (v2 as usize),
                        ))
                    });
                    v1 = f0(cx, fuel - 1, &mut v0, value);
                }
            }
            2..=3 => {
                v0 = ({ v0 });
            }
            _ => {}
        }
    }
    {
        let mut spare2 = v3;
        let r2 = if ((v4[((cx.word(48) as u64) as usize) % 2] as i32) >> 3 & 1 == 0) {
            &mut v3
        } else {
            &mut spare2
        };
        {
            v0 = ({ v0 });
        }
    }
    v4[((cx.word(40) as u64) as usize) % 2] =
        (u8::MAX.swap_bytes() ^ ((v4[(v3 as usize) % 2] as u8) as u8));
    if ((v4[((cx.word(40) as u64) as usize) % 2] as i16) > (v2 as i16)) {
        v2 = (*[&cx.input[3..], &[cx.word(1), 7, cx.word(2)][..]]
            [(cx.word(16) < cx.word(9)) as usize]
            .get((v3 as usize) % 4)
            .unwrap_or(&9) as i32);
        v1 = ({ v0 });
    } else {
        {
            let mut spare1 = v0;
            let r1 = if (4i64 >= (cx.word(12) as i64)) { &mut v0 } else { &mut v1 };
            {
                v4 = [(v3 as u8), (v3 as u8)];
                if fuel > 0 {
                    let value = (if (cx.word(30) < cx.word(33)) {
                        T2::V1(Real(((cx.word(13) as u32) as f32 * 0.3)))
                    } else {
                        T2::V3([
                            (v4[(v3 as usize) % 2] as u8),
                            (v4[((cx.word(57) as u64) as usize) % 2] as u8),
                        ])
                    });
                    (*r1) = f0(cx, fuel - 1, &mut (*r1), value);
                }
            }
        }
        'l0: for mut i0 in 0..(((cx.word(4) as u64) as usize) % 5) as u32 {
            v0 = (if (cx.word(52) < cx.word(3)) {
                T2::V2((cx.word(44) as u64))
            } else {
                T2::V0(T0(
                    u64::MIN,
                    (((cx.word(12) as i128) << 64) ^ cx.word(9) as i128),
                    Real(((cx.word(28) as u32) as f32 * 0.3)),
                    (v3 as usize),
                ))
            });
            v2 = ((i0 as i64).midpoint((i0 as i64)) as i32);
        }
    }
    'l0: for mut i0 in (0..(((cx.word(9) as u64) as usize) % 5) as u32 * 2).step_by(3) {
        v1 = ({ v1 });
        match { v0 } {
            T2::V0(mut m1) => {
                v3 = (i0 as i8).swap_bytes().wrapping_mul(
                    ((*[&cx.input[3..], &[cx.word(1), 7, cx.word(2)][..]]
                        [(cx.word(1) < cx.word(54)) as usize]
                        .get((v2 as usize) % 4)
                        .unwrap_or(&9) as i8)
                        | (v4[((cx.word(15) as u64) as usize) % 2] as i8)),
                );
            }
            T2::V1(mut m1) => {
                v0 = ({ v1 });
                m1 = Real(((v3 as u32) as f32 * 0.3));
            }
            T2::V2(mut m1) => {
                if fuel > 0 {
                    let value = (if (cx.word(39) < cx.word(25)) {
                        T2::V0(T0(
                            (*[&TABLE[..], &TABLE[..]][(cx.word(58) < cx.word(13)) as usize]
                                .get((v2 as usize) % 4)
                                .unwrap_or(&9) as u64),
                            (((cx.word(16) as i128) << 64) ^ cx.word(28) as i128),
                            Real(((cx.word(4) as u32) as f32 * 0.3)),
                            (cx.word(28) as usize),
                        ))
                    } else {
                        T2::V2((cx.word(2) as u64))
                    });
                    v1 =
                        [f0, f0][((cx.word(40) as u64) as usize) % 2](cx, fuel - 1, &mut v1, value);
                }
            }
            T2::V3(mut m1) => {
                if fuel > 0 {
                    let value = ({ v0 });
                    v0 = core::hint::black_box([
                        &f0 as &dyn Fn(&Context, u32, &mut T2, T2) -> T2,
                        &|cx: &Context, fuel, a: &mut T2, b| f0(cx, fuel / 2, a, b),
                    ])[((cx.word(18) as u64) as usize) % 2](
                        cx, fuel - 1, &mut v1, value
                    );
                }
                dcompute::barrier();
            }
            _ => {}
        }
    }
    if fuel > 0 {
        let value = ({ v1 });
        v0 = core::hint::black_box([
            &f0 as &dyn Fn(&Context, u32, &mut T2, T2) -> T2,
            &|cx: &Context, fuel, a: &mut T2, b| f0(cx, fuel / 2, a, b),
        ])[(v2 as usize) % 2](cx, fuel - 1, &mut v0, value);
    }
    v0 = ({ v1 });
    let mut hash = 0;
    hash = digest((hash, v0));
    hash = digest((hash, v1));
    hash = digest((hash, v2));
    hash = digest((hash, v3));
    hash = digest((hash, v4));
    hash
}
