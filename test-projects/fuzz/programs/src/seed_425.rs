use crate::support::*;
use core::sync::atomic::Ordering::*;
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
#[repr(C, packed)]
struct T2(isize, Option<bool>, Option<bool>, i8);
fn f0(cx: &Context, fuel: u32, a: &mut T2, mut b: T2) -> T2 {
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: usize = (cx.word(39) as usize);
    let mut v3: Option<bool> =
        (if (cx.word(6) < cx.word(62)) { Some((cx.word(12) < cx.word(37))) } else { None });
    q.set(((cx.word(55) as u64) as usize), ((32070460u128 as i32) as u64));
    match { v3 } {
        Some(mut m2) => {
            if fuel > 0 {
                let value = T2(
                    (cx.word(40) as isize),
                    (if (cx.word(25) < cx.word(40)) {
                        Some((((*a).3 as i64) != (b.0 as i64)))
                    } else {
                        None
                    }),
                    (if (cx.word(56) < cx.word(16)) {
                        Some(
                            ((cx.private.get_unaligned::<u64>(((cx.word(58) as u64) as usize))
                                as u32)
                                <= (cx.global.get::<isize>((v2 as usize)) as u32)),
                        )
                    } else {
                        None
                    }),
                    (cx.word(45) as i8),
                );
                b = f0(cx, fuel - 1, &mut (*a), value);
            }
        }
        _ => {}
    }
    if ((7u64.cmp(&(q.get_unaligned::<u128>((v2 as usize)) as u64)) as u64)
        < ((37727710834658057710499849u128 as u64).trailing_zeros() as u64))
    {
        (*a).3 = (*[&TABLE[..], &[cx.word(1), 7, cx.word(2)][..]]
            [(cx.word(25) < cx.word(42)) as usize]
            .get(((cx.word(50) as u64) as usize) % 4)
            .unwrap_or(&9) as i8)
            .reverse_bits()
            .wrapping_mul(i8::MAX);
    } else {
        p.set_unaligned(((cx.word(56) as u64) as usize), ((cx.word(3) as u8).cmp(&u8::MIN) as u8));
        v2 = (0usize.abs_diff((b.0 as usize)) as usize).rotate_right(125);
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
    let mut v0: T2 = T2(
        (cx.word(45) as isize),
        (if (cx.word(52) < cx.word(39)) { Some((cx.word(10) < cx.word(63))) } else { None }),
        (if (cx.word(13) < cx.word(36)) { Some((cx.word(62) < cx.word(24))) } else { None }),
        (cx.word(0) as i8),
    );
    let mut v1: T2 = T2(
        (cx.word(25) as isize),
        (if (cx.word(27) < cx.word(23)) { Some((cx.word(15) < cx.word(46))) } else { None }),
        (if (cx.word(16) < cx.word(42)) { Some((cx.word(5) < cx.word(31))) } else { None }),
        (cx.word(55) as i8),
    );
    let (mut p, mut q) = (cx.private, cx.shared);
    let mut v2: usize = (cx.word(19) as usize);
    let mut v3: usize = (cx.word(32) as usize);
    let mut v4: Option<bool> =
        (if (cx.word(53) < cx.word(0)) { Some((cx.word(27) < cx.word(2))) } else { None });
    'l0: for mut i0 in 1..=(((cx.word(12) as u64) as usize) % 5) as u32 {
        'l1: for mut i1 in 1..=(((cx.word(28) as u64) as usize) % 5) as u32 {
            v3 = (6i16.swap_bytes() as usize);
            if fuel > 0 {
                let value = T2(
                    1isize,
                    ({ v1.2 }),
                    (if (cx.word(63) < cx.word(46)) {
                        Some(((1574963872538899114u128 as i8) >= i8::MIN))
                    } else {
                        None
                    }),
                    (q.get_unaligned::<u8>((v2 as usize)) as i8),
                );
                v0 = f0(cx, fuel - 1, &mut v0, value);
            }
        }
        v2 = (((v2 as usize).leading_ones() as usize)
            & ((*[&[cx.word(1), 7, cx.word(2)][..], &[cx.word(1), 7, cx.word(2)][..]]
                [(cx.word(56) < cx.word(2)) as usize]
                .get(((cx.word(35) as u64) as usize) % 4)
                .unwrap_or(&9) as usize)
                ^ 0usize));
    }
    p.copy_from(
        ((cx.word(17) as u64) as usize),
        cx.shared,
        (v2 as usize),
        ((cx.word(29) as u64) as usize),
    );
    {
        let mut spare2 = v4;
        let r2 = if ((v0.0 as i8) >> 0 & 1 == 0) { &mut v4 } else { &mut spare2 };
        {
            if (({ v0 }) < ({ v0 })) {
                p = core::hint::black_box([q, cx.private, cx.shared, cx.global])
                    [((cx.word(26) as u64) as usize) % 4];
            } else {
                if ((v1.3 as i128) < (((cx.word(13) as i128) << 64) ^ cx.word(52) as i128))
                    && (v2 as usize) % 4 == 1
                {
                    return (v3 as u64).reverse_bits();
                }
            }
        }
    }
    if ((v3 as usize).wrapping_sub((v1.0 as usize))
        >= (q.get::<usize>(((cx.word(60) as u64) as usize)) as usize))
    {
        q = if ((cx.word(1) as u16) <= (cx.word(50) as u16)) { cx.global } else { q };
        if fuel > 0 {
            let value = ({ v1 });
            v1 = [f0, f0][(v2 as usize) % 2](cx, fuel - 1, &mut v1, value);
        }
    }
    q.set(
        1,
        cx.private
            .atomic::<core::sync::atomic::AtomicU32>((v3 as usize))
            .fetch_max(u32::MIN.saturating_mul((230784581u128 as u32)), Relaxed),
    );
    match { ((cx.word(59) as u64) as usize) % 7 } {
        0 => {
            if (((cx.word(6) as u16)
                > (cx.shared.get_unaligned::<i8>(((cx.word(51) as u64) as usize)) as u16))
                && ((*[&cx.input[3..], &TABLE[..]][(cx.word(18) < cx.word(51)) as usize]
                    .get((v2 as usize) % 4)
                    .unwrap_or(&9) as u64)
                    < (v3 as u64)))
            {
                cx.private.fill(
                    ((cx.word(63) as u64) as usize),
                    (v2 as usize),
                    (*[&[cx.word(1), 7, cx.word(2)][..], &[cx.word(1), 7, cx.word(2)][..]]
                        [(cx.word(45) < cx.word(5)) as usize]
                        .get(((cx.word(6) as u64) as usize) % 4)
                        .unwrap_or(&9) as u8),
                );
            }
            v2 = (u128::MAX as usize)
                .checked_rem((p.get_unaligned::<u128>(((cx.word(31) as u64) as usize)) as usize))
                .unwrap_or(3);
        }
        1 | 5 => {
            if p.is_before(p, (v3 as usize)) {
                if fuel > 0 {
                    let value = ({ v0 });
                    v1 = f0(cx, fuel - 1, &mut v0, value);
                }
                q.set(((cx.word(32) as u64) as usize), (cx.word(30) as usize).rotate_right(122));
            }
            cx.shared.fill(
                (v2 as usize),
                ((cx.word(4) as u64) as usize),
                (28270910716902248533434u128 as u8),
            );
        }
        2..=3 => {
            v3 = ((q.get::<i8>(((cx.word(39) as u64) as usize)) as usize).leading_ones() as usize)
                .rotate_right(76);
            p.set(
                1,
                q.atomic::<core::sync::atomic::AtomicU32>(((cx.word(37) as u64) as usize))
                    .fetch_add((4u32 & (p.get_unaligned::<u128>((v3 as usize)) as u32)), Relaxed),
            );
        }
        _ => {}
    }
    if p.is_before(q, (v2 as usize)) {
        v4 = (if (cx.word(32) < cx.word(36)) {
            Some(
                ((v1.0 as usize)
                    != (p.get_unaligned::<u128>(((cx.word(47) as u64) as usize)) as usize)),
            )
        } else {
            None
        });
        if fuel > 0 {
            let value = ({ v1 });
            v0 = f0(cx, fuel - 1, &mut v1, value);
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
