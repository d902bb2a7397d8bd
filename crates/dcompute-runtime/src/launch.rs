//! How many threads a launch has.

/// The number of threads along each axis. It is rounded up to whole blocks.
///
/// A launch method takes one of these, or what converts to one: `n`, `[x, y]` or `[x, y, z]`, of
/// `usize`, `u32` or `i32`. A negative count makes the launch fail.
#[derive(Clone, Copy, Debug)]
pub struct Launch {
    threads: [i128; 3],
}

impl Launch {
    /// A launch of `count` threads.
    pub fn threads(count: impl Into<Self>) -> Self {
        count.into()
    }

    /// The counts, or why they cannot be launched in blocks of this size.
    pub(crate) fn extent(self, block: [u32; 3]) -> Result<[usize; 3], String> {
        let most = [i128::from(u32::MAX) * i128::from(block[0]), u32::MAX.into(), u32::MAX.into()];
        for ((count, most), axis) in self.threads.into_iter().zip(most).zip(["x", "y", "z"]) {
            if count < 0 {
                return Err(format!("the thread count along {axis} is negative: {count}"));
            } else if count > most {
                return Err(format!(
                    "{count} threads along {axis} are more than the limit of {most}"
                ));
            }
        }
        match self.threads.into_iter().product::<i128>() {
            total if total > i64::MAX.into() => {
                Err(format!("{total} threads are more than the limit of 2^63 - 1"))
            }
            _ => Ok(self.threads.map(|count| count as usize)),
        }
    }
}

macro_rules! conversions {
    ($($count:ty)*) => {$(
        impl From<$count> for Launch {
            fn from(x: $count) -> Self {
                [x, 1, 1].into()
            }
        }

        impl From<[$count; 2]> for Launch {
            fn from([x, y]: [$count; 2]) -> Self {
                [x, y, 1].into()
            }
        }

        impl From<[$count; 3]> for Launch {
            fn from(counts: [$count; 3]) -> Self {
                Self { threads: counts.map(|count| count as i128) }
            }
        }
    )*};
}

conversions!(usize u32 i32);
