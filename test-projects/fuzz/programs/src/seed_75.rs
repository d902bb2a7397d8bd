use crate::support::*;
use core::sync::atomic::Ordering::*;
use dcompute::prelude::*;
pub fn main(cx: &Context) -> u64 {
    let (input, own, mut sum, mut local) = (cx.input, local_id().x, 0u64, [1u64; 12]);
    let out = &cx.global.words()[..16 - (input.len() / 18 % 3)];
    let ring = shared!([u64; THREADS]);
    ring.store(own, 0);
    barrier();
    {
        let start: usize = ((cx.word(28) as usize % 3) as usize);
        let end = start + 8usize as usize;
        for i0 in start..end {
            if (i0 as usize) == 9 {
                return sum;
            }
            {
                let at = (input[(i0 as usize)] as usize % 14);
                sum = sum.wrapping_mul(31) ^ input[at.wrapping_add(1)];
                out[0].store(sum as u32, Relaxed);
                sum = sum.wrapping_mul(31) ^ input[at];
                sum = sum.wrapping_mul(31) ^ input[at.wrapping_add(50)];
            }
        }
    }
    {
        let start: i32 = ((input.len() / 4 % 3) as i32);
        let end = start + 0usize as i32;
        for i0 in start..end {
            if (i0 as usize) % 3 == 0 {
                out[(i0 as usize).wrapping_add((i0 as usize)).min((own % 4) + 16)]
                    .store(7, Relaxed);
            }
            {
                let start: usize = ((input.len() / 9 % 3) as usize);
                let end = start + 8usize as usize;
                for i1 in (start..end).step_by((cx.word(9) as usize % 3) + 1) {
                    sum = sum.wrapping_mul(31)
                        ^ input[(i0 as usize).wrapping_mul(3usize).wrapping_add((i0 as usize))];
                    if (i0 as usize) % 3 == 0 {
                        out[(i0 as usize)].store(7, Relaxed);
                    }
                }
            }
            local[(i0 as usize)] ^= sum;
        }
    }
    {
        let start: usize = ((input.len() / 3 % 3) as usize);
        let end = start + (input.len() / 10 % 11) as usize;
        for i0 in start..end {
            {
                let start: usize = (1usize as usize);
                let end = start + (input.len() / 9 % 11) as usize;
                let mut i1 = end;
                while i1 != start {
                    i1 -= 1;
                    {
                        let start: usize = (usize::MAX - 10usize as usize);
                        let end = start + 10usize as usize;
                        for i2 in start..end {
                            out[((usize::MAX - i2) as usize)
                                .wrapping_mul((own % 4))
                                .wrapping_add((input.len() / 7 % 4))]
                            .store(sum as u32 ^ 253, Relaxed);
                        }
                    }
                    {
                        let at = (i0 as usize);
                        sum = sum.wrapping_mul(31) ^ input[at.wrapping_add(1)];
                        out[0].store(sum as u32, Relaxed);
                        sum = sum.wrapping_mul(31) ^ input[at];
                        sum = sum.wrapping_mul(31) ^ input[at.wrapping_add(3)];
                    }
                    {
                        let start: u32 = (0usize as u32);
                        let end = start + 6usize as u32;
                        for i2 in (start..end).rev() {
                            if (i2 as usize) % 3 == 0 {
                                out[((i2 as usize) & 7)].store(7, Relaxed);
                            }
                        }
                    }
                }
            }
        }
    }
    digest((sum, local))
}
