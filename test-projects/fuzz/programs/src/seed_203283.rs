use crate::support::*;
use core::sync::atomic::Ordering::*;
use dcompute::prelude::*;
pub fn main(cx: &Context) -> u64 {
    let (input, own, mut sum, mut local) = (cx.input, local_id().x, 0u64, [1u64; 12]);
    let out = &cx.global.words()[..16 - (cx.word(48) as usize % 3)];
    {
        let start: i32 = ((input.len() / 14 % 3) as i32);
        let end = start + (cx.word(27) as usize % 11) as i32;
        for i0 in start..=end {
            sum = sum.wrapping_mul(31) ^ input[(i0 as usize)];
            {
                let start: i64 = (i64::MAX - (own % 11) as i64);
                let end = start + (own % 11) as i64;
                for i1 in start..=end {
                    sum = sum.wrapping_mul(31)
                        ^ input[(if (own % 4) % 2 == 0 {
                            ((i64::MAX - i1) as usize)
                        } else {
                            (cx.word(11) as usize % 4)
                        })];
                    if ((i64::MAX - i1) as usize) % 3 == 0 {
                        out[((i64::MAX - i1) as usize)].store(7, Relaxed);
                    }
                }
            }
            {
                let start: usize = ((own % 3) as usize);
                let end = start + 6usize as usize;
                for i1 in start..=end {
                    sum = sum.wrapping_mul(31) ^ input[0usize];
                    {
                        let start: u32 = (u32::MAX - 3usize as u32);
                        let end = start + 3usize as u32;
                        let mut i2 = end;
                        while i2 != start {
                            i2 -= 1;
                            out[(13 + (input.len() / 8 % 4)).wrapping_sub((i0 as usize))]
                                .store(sum as u32 ^ 142, Relaxed);
                            out[(i1 as usize).wrapping_add((i0 as usize))]
                                .store(sum as u32 ^ 190, Relaxed);
                            sum = sum.wrapping_mul(31) ^ input[((u32::MAX - i2) as usize)];
                        }
                    }
                }
            }
        }
    }
    {
        let start: i32 = (i32::MAX - 6usize as i32);
        let end = start + 6usize as i32;
        let mut i0 = end;
        while i0 != start {
            i0 -= 1;
            {
                let start: usize = ((own % 3) as usize);
                let end = start + (cx.word(59) as usize % 11) as usize;
                for i1 in start..end {
                    sum = sum.wrapping_mul(31)
                        ^ input[(if 2usize % 2 == 0 {
                            ((i32::MAX - i0) as usize)
                        } else {
                            (own % 4)
                        })
                        .wrapping_add(((i32::MAX - i0) as usize))];
                }
            }
        }
    }
    {
        let start: i32 = -2;
        let end = start + (input.len() / 13 % 11) as i32;
        for i0 in start..=end {
            {
                let start: i32 = -2;
                let end = start + (input.len() / 6 % 11) as i32;
                for i1 in start..end {
                    sum =
                        sum.wrapping_mul(31) ^ input[((i1 + 2) as usize).saturating_sub((own % 4))];
                    {
                        let start: i32 = ((own % 3) as i32);
                        let end = start + (cx.word(17) as usize % 11) as i32;
                        for i2 in start..end {
                            sum = sum.wrapping_mul(31) ^ input[(input.len() / 15 % 4)];
                            sum =
                                sum.wrapping_mul(31) ^ input[(((i0 + 2) as usize) as u8 as usize)];
                        }
                    }
                }
            }
            {
                let start: usize = ((input.len() / 19 % 3) as usize);
                let end = start + (cx.word(15) as usize % 11) as usize;
                for i1 in (start..end).step_by((cx.word(60) as usize % 3) + 1) {
                    sum = sum.wrapping_mul(31) ^ input[(i1 as usize).wrapping_add(1usize)];
                    local[(i1 as usize)] ^= sum;
                }
            }
            {
                let start: usize = ((own % 3) as usize);
                let end = start + (own % 11) as usize;
                let mut i1 = end;
                while i1 != start {
                    i1 -= 1;
                    local[(((input.len() / 18 % 4) as i32)
                        .wrapping_sub(2)
                        .clamp(0, (input.len() / 5 % 4) as i32 + 13)
                        as usize)
                        .wrapping_mul((own % 4))
                        .wrapping_add((i1 as usize))] ^= sum;
                    sum = sum.wrapping_mul(31)
                        ^ input[((i1 as usize) as i8 as usize)
                            .wrapping_mul(2usize)
                            .wrapping_add((i1 as usize))];
                    {
                        let start: i32 = ((cx.word(11) as usize % 3) as i32);
                        let end = start + 1usize as i32;
                        for i2 in start..end {
                            sum = sum.wrapping_mul(31)
                                ^ input[(i2 as usize)
                                    .wrapping_mul((own % 4))
                                    .wrapping_add(((i0 + 2) as usize))];
                            local[(i2 as usize).wrapping_add((i2 as usize)).wrapping_add(1)] ^= sum;
                        }
                    }
                }
            }
        }
    }
    digest((sum, local))
}
