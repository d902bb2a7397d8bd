//! How many threads a launch has, and where it is queued.

use crate::{Device, Properties, Stream, kernel::Shape, stream::Target};

/// A number of threads or blocks along each axis.
///
/// It comes from `n`, `[x, y]` or `[x, y, z]`, of `usize`, `u32` or `i32`. A negative count makes the
/// launch fail.
#[derive(Clone, Copy, Debug)]
pub struct Extent([i128; 3]);

/// The first argument of a launch method. Whatever converts to an [`Extent`] converts to this too.
#[derive(Clone, Debug)]
pub struct Launch {
    count: Extent,
    unit: Unit,
    block: Option<Extent>,
    stream: Option<Stream>,
}

/// What a launch counts.
#[derive(Clone, Copy, Debug)]
enum Unit {
    Threads,
    Blocks,
}

impl<E: Into<Extent>> From<E> for Launch {
    fn from(count: E) -> Self {
        Self::threads(count)
    }
}

impl Launch {
    /// A launch of `count` threads, rounded up to whole blocks.
    pub fn threads(count: impl Into<Extent>) -> Self {
        Self { count: count.into(), unit: Unit::Threads, block: None, stream: None }
    }

    /// A launch of `count` blocks, as CUDA's grid counts them.
    pub fn blocks(count: impl Into<Extent>) -> Self {
        Self { unit: Unit::Blocks, ..Self::threads(count) }
    }

    /// Sets the threads per block, which a kernel with `block = dynamic` needs.
    pub fn block(self, size: impl Into<Extent>) -> Self {
        Self { block: Some(size.into()), ..self }
    }

    /// Queues the launch in `stream`, and not in the main one.
    pub fn stream(self, stream: &Stream) -> Self {
        Self { stream: Some(stream.clone()), ..self }
    }

    /// Checks it against the device, and against the block size that the kernel has fixed, if any.
    #[inline]
    pub(crate) fn plan(&self, device: &Device, fixed: Option<[u32; 3]>) -> Result<Shape, String> {
        self.plan_usual(device, fixed).map_or_else(|| self.plan_any(device, fixed), Ok)
    }

    /// The same in a few instructions, for a valid launch of under 2^32 threads along x alone, in a fixed block.
    #[inline]
    fn plan_usual(&self, device: &Device, fixed: Option<[u32; 3]>) -> Option<Shape> {
        let Self { count: Extent([count, 1, 1]), unit: Unit::Threads, block: None, ref stream } =
            *self
        else {
            return None;
        };
        let (count, block @ [side, 1, 1]) = (u32::try_from(count).ok()?, fixed?) else {
            return None;
        };
        let Properties { max_threads, max_block, .. } = *device.properties();
        let is_valid = (1..=max_threads.min(max_block[0])).contains(&side)
            && stream.as_ref().is_none_or(|stream| device.is(stream.device()));
        let extent = [count as usize, 1, 1];
        is_valid.then(|| Shape {
            extent,
            block,
            blocks: [count.div_ceil(side), 1, 1],
            shared_bytes: 0,
        })
    }

    fn plan_any(&self, device: &Device, fixed: Option<[u32; 3]>) -> Result<Shape, String> {
        let fixed = fixed.map(|size| size.map(i128::from));
        let block = match (self.block, fixed) {
            (Some(Extent(asked)), Some(fixed)) if asked != fixed => {
                return Err(format!(
                    "its block is fixed at {fixed:?} threads, not {asked:?}; give it `block = dynamic`"
                ));
            }
            (Some(Extent(size)), _) | (_, Some(size)) => checked_block(size, device.properties())?,
            _ => return Err("it needs a block size, as in `Launch::threads(n).block(256)`".into()),
        };
        if let Some(stream) = &self.stream {
            device.check_owns("the stream", stream.device())?;
        }
        let threads = match self.unit {
            Unit::Threads => self.count,
            Unit::Blocks => {
                Extent([0, 1, 2].map(|axis| self.count.0[axis] * i128::from(block[axis])))
            }
        };
        let extent = threads.checked(block)?;
        let count = |axis: usize| match block[axis] {
            1 => extent[axis] as u32,
            side => extent[axis].div_ceil(side as usize) as u32,
        };
        Ok(Shape { extent, block, blocks: [count(0), count(1), count(2)], shared_bytes: 0 })
    }

    /// Where it goes, if it names a stream. [`Self::plan`] must have found that to be one of the device.
    #[inline]
    pub(crate) fn named_target(&self) -> Option<crate::Result<Target<'_>>> {
        self.stream.as_ref().map(|stream| stream.target("a launch"))
    }
}

fn checked_block(block: [i128; 3], device: &Properties) -> Result<[u32; 3], String> {
    let Properties { name, max_threads, max_block, .. } = device;
    if block.iter().any(|&side| side < 1) {
        Err(format!("its block of {block:?} needs at least one thread along each axis"))
    } else if (0..3).any(|axis| block[axis] > max_block[axis].into())
        || block.iter().product::<i128>() > (*max_threads).into()
    {
        Err(format!(
            "its block of {block:?} threads is past the limit of {name}: {max_threads} in all, and {max_block:?} per axis"
        ))
    } else {
        Ok(block.map(|side| side as u32))
    }
}

impl Extent {
    /// The counts, or why they cannot be launched in blocks of this size.
    fn checked(self, block: [u32; 3]) -> Result<[usize; 3], String> {
        let most = [i128::from(u32::MAX) * i128::from(block[0]), u32::MAX.into(), u32::MAX.into()];
        for ((count, most), axis) in self.0.into_iter().zip(most).zip(["x", "y", "z"]) {
            if count < 0 {
                return Err(format!("the thread count along {axis} is negative: {count}"));
            } else if count > most {
                return Err(format!(
                    "{count} threads along {axis} are more than the limit of {most}"
                ));
            }
        }
        match self.0.into_iter().product::<i128>() {
            total if total > i64::MAX.into() => {
                Err(format!("{total} threads are more than the limit of 2^63 - 1"))
            }
            _ => Ok(self.0.map(|count| count as usize)),
        }
    }
}

macro_rules! conversions {
    ($($count:ty)*) => {$(
        impl From<$count> for Extent {
            fn from(x: $count) -> Self {
                [x, 1, 1].into()
            }
        }

        impl From<[$count; 2]> for Extent {
            fn from([x, y]: [$count; 2]) -> Self {
                [x, y, 1].into()
            }
        }

        impl From<[$count; 3]> for Extent {
            fn from(counts: [$count; 3]) -> Self {
                Self(counts.map(|count| count as i128))
            }
        }
    )*};
}

conversions!(usize u32 i32);
