//! Parallel primitives on buffers.

use gpu::runtime::{Device, Result, Slice};
use steps::{BLOCK, DIGIT_BITS, DIGITS};

/// Enough to fill a large GPU; past this, each thread takes several values.
const MAX_THREADS: usize = 1 << 18;

pub struct Primitives {
    device: Device,
    steps: gpu::Steps,
}

impl Primitives {
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self { device: device.clone(), steps: gpu::Steps::load(device)? })
    }

    pub fn sum(&self, values: &Slice<u32>) -> Result<u64> {
        let mut total = self.device.zeros(1)?;
        self.steps.sum(values.len().div_ceil(8).min(MAX_THREADS), values, &mut total)?;
        Ok(total.to_vec()?[0])
    }

    /// How often each byte value occurs.
    pub fn histogram(&self, bytes: &Slice<u8>) -> Result<Vec<u32>> {
        let mut counts = self.device.zeros(256)?;
        self.steps.histogram(bytes.len().div_ceil(8).min(MAX_THREADS), bytes, &mut counts)?;
        counts.to_vec()
    }

    /// Replaces each value by the wrapping sum of those before it.
    pub fn scan(&self, values: &mut Slice<u32>) -> Result<()> {
        let mut totals = self.device.zeros(values.len().div_ceil(BLOCK))?;
        self.steps.scan_blocks(values.len(), values, &mut totals)?;
        if totals.len() > 1 {
            self.scan(&mut totals)?;
            self.steps.add_offsets(values.len(), &totals, values)?;
        }
        Ok(())
    }

    /// Sorts fewer than 2^32 keys.
    pub fn sort(&self, keys: &mut Slice<u32>) -> Result<()> {
        let count = keys.len();
        let (mut spare, mut places) =
            (self.device.zeros(count)?, self.device.zeros(DIGITS * count.div_ceil(BLOCK))?);
        // An even number of passes ends in `keys`.
        let (mut from, mut to) = (keys, &mut *spare);
        for shift in (0..u32::BITS).step_by(DIGIT_BITS as usize) {
            self.steps.count_digits(count, shift, from, &mut places)?;
            self.scan(&mut places)?;
            self.steps.scatter(count, shift, from, &places, to)?;
            (from, to) = (to, from);
        }
        Ok(())
    }
}
