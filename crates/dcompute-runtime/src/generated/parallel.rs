//! Runs a `#[parallel]` function, as `dcompute-abi/src/parallel.rs` describes.

use super::{Argument, Program};
use crate::stream::Target;
use crate::timeline::Access;
use crate::{Backend, Buffer, Error, Launch, Result, Slice};
use bytemuck::AnyBitPattern;
use dcompute_abi::parallel::*;

/// A compaction keeps the buffer that had room for all items, unless that is so many times too long.
const MOST_SLACK: usize = 4;

/// A scan or a sort has a block for each tile, and a launch has fewer than 2^31.
const MOST_TILES: usize = 1 << 30;

/// One call.
pub struct Parallel<'a> {
    program: &'a Program,
    name: &'static str,
    recipe: Recipe,
    /// The index of each phase's kernel. That of a phase which it lacks is never used.
    kernels: [usize; 3],
    /// The number of indices. Until phase 1 has measured it, it is what the first parameter gives.
    count: usize,
    arguments: &'a [Argument<'a>],
}

impl Program {
    /// # Safety
    /// `kernels` must be the phases of the function, which has this recipe. The arguments must have its types, and the
    /// buffers that it writes must be borrowed mutably. The result's methods must be given its output's type.
    pub unsafe fn parallel<'a>(
        &'a self,
        name: &'static str,
        recipe: Recipe,
        kernels: [usize; 3],
        count: usize,
        arguments: &'a [Argument<'a>],
    ) -> Parallel<'a> {
        Parallel { program: self, name, recipe, kernels, count, arguments }
    }
}

/// The parameters that follow the function's own, but for the number of blocks.
struct Work<'a, T> {
    output: Option<&'a Slice<T>>,
    input: Option<&'a Slice<T>>,
    scratch: Option<&'a Slice<u64>>,
    step: u32,
}

impl<'a, T> Work<'a, T> {
    fn new(output: Option<&'a Slice<T>>, scratch: Option<&'a Slice<u64>>) -> Self {
        Self { output, input: None, scratch, step: 0 }
    }
}

impl Parallel<'_> {
    fn is_on_cpu(&self) -> bool {
        self.program.device.backend() == Backend::Cpu
    }

    /// How many blocks share the items. A reduction's bits depend on it, so there it does not depend on the device.
    fn blocks(&self) -> usize {
        let tile = self.recipe.tile as usize;
        let (items_each, most) = match self.recipe.method {
            Method::Scan | Method::Compact => (tile, usize::MAX),
            Method::Map if self.is_on_cpu() => (LANES, 1024),
            Method::Map => (tile, 1 << 20),
            Method::Sort | Method::Histogram if self.is_on_cpu() => (48 * LANES, 256),
            Method::Sort => (TILES_IN_SHARE * tile, usize::MAX),
            Method::Reduce => (tile, MOST_SHARES),
            // Each block ends by adding to all bins.
            Method::Histogram => (tile, MOST_SHARES / 2),
        };
        self.count.div_ceil(items_each).clamp(1, most)
    }

    fn target(&self) -> Result<Target<'_>> {
        self.program.target("a `#[parallel]` function")
    }

    fn allocate<T>(&self, length: usize) -> Result<Buffer<T>> {
        Buffer::unwritten(&self.program.device, self.target()?, length)
    }

    fn scratch(&self) -> Result<Buffer<u64>> {
        let (blocks, bytes) = (self.blocks(), self.recipe.bytes as usize);
        match self.recipe.method {
            Method::Reduce => self.allocate(HEADER_WORDS + (blocks * bytes).div_ceil(8)),
            Method::Map | Method::Histogram => self.allocate(0),
            _ if self.count / self.recipe.tile as usize >= MOST_TILES => Err(Error::Launch {
                kernel: self.name.into(),
                reason: format!(
                    "it has {} indices, and must have under {}",
                    self.count,
                    MOST_TILES * self.recipe.tile as usize
                ),
            }),
            Method::Scan | Method::Compact => {
                let words = HEADER_WORDS
                    + (nodes_below(LEVELS, blocks as u32) as usize * bytes).div_ceil(8);
                Buffer::zeros(&self.program.device, self.target()?, words)
            }
            Method::Sort if self.is_on_cpu() => self.allocate(HEADER_WORDS + blocks * LANES),
            Method::Sort => self.allocate(HEADER_WORDS + blocks * LANES * (1 + TILES_IN_SHARE / 2)),
        }
    }

    fn launch<T>(&self, phase: usize, work: &Work<T>) -> Result<()> {
        let (shares, mut step) = (self.blocks() as u32, work.step);
        let blocks = match (phase, self.recipe.method) {
            (1, Method::Sort) => LANES as u32,
            (1, _) => 1,
            (2, Method::Sort) if !self.is_on_cpu() => shares * TILES_IN_SHARE as u32,
            _ => shares,
        };
        if self.recipe.method == Method::Map && self.is_on_cpu() {
            step = self.count.div_ceil(shares as usize).clamp(LANES, 1 << 30) as u32;
        }
        let tail = [
            Argument::optional(work.output),
            Argument::optional(work.input),
            Argument::optional(work.scratch),
            Argument::value(&shares),
            Argument::value(&step),
        ];
        let arguments = [self.arguments, &tail].concat();
        let mut inputs = Vec::from_iter(arguments.iter().map(|argument| argument.input));
        let (block, mut uses) =
            (self.is_on_cpu().then_some([1; 3]), vec![(0, Access::Read); arguments.len()]);
        let (program, launch) = (self.program, Launch::blocks(blocks));
        // SAFETY: the promise of `Program::parallel`'s caller. The output is new, or borrowed mutably.
        let outcome = unsafe {
            program.launch_any(
                self.kernels[phase],
                &launch,
                block,
                &arguments,
                &mut inputs,
                &mut uses,
            )
        };
        outcome.map_err(|error| match error {
            Error::Launch { reason, .. } => Error::Launch { kernel: self.name.into(), reason },
            other => other,
        })
    }

    /// Refuses a call that must wait for its result, in a recording.
    fn check_may_wait(&self) -> Result<()> {
        match self.target() {
            Ok(Target::Graph(_)) => Err(Error::invalid(format!(
                "`{0}` waits for its result, so it cannot be recorded; call `{0}_into`",
                self.name
            ))),
            other => other.map(drop),
        }
    }

    /// Queues a `for_each`.
    pub fn run(self) -> Result<()> {
        self.launch(2, &Work::<u8>::new(None, None))
    }

    /// Queues a reduction, and gives its scratch memory.
    fn reduce<T>(&self, output: &mut Slice<T>) -> Result<Buffer<u64>> {
        if output.len() != 1 {
            let (name, length) = (self.name, output.len());
            return Err(Error::invalid(format!(
                "`{name}` gives one value, but its output has {length} elements"
            )));
        }
        let scratch = self.scratch()?;
        self.launch(0, &Work::<T>::new(None, Some(&scratch)))?;
        self.launch(1, &Work::new(Some(output), Some(&scratch))).map(|()| scratch)
    }

    /// Queues a reduction whose value, if it has one, goes to `output`.
    pub fn value_into<T>(self, output: &mut Slice<T>) -> Result<()> {
        self.reduce(output).map(drop)
    }

    /// Waits for a reduction.
    pub fn value<T: AnyBitPattern>(self) -> Result<T> {
        self.check_may_wait()?;
        let mut output = self.allocate(1)?;
        self.reduce(&mut output)?;
        Ok(output.to_vec()?[0])
    }

    /// Waits for a reduction that may have no value.
    pub fn optional<T: AnyBitPattern>(self) -> Result<Option<T>> {
        self.check_may_wait()?;
        let mut output = self.allocate(1)?;
        let is_present = self.reduce(&mut output)?.slice(..1).to_vec()? == [1];
        is_present.then(|| Ok(output.to_vec()?[0])).transpose()
    }

    /// Queues the counting of a sort's pass.
    fn count_digits<T>(
        &self,
        input: Option<&Slice<T>>,
        scratch: &Slice<u64>,
        step: u32,
    ) -> Result<()> {
        let work = Work { output: None, input, scratch: Some(scratch), step };
        self.launch(0, &work).and_then(|()| self.launch(1, &work))
    }

    /// Queues the rest of a sort whose first digits are counted. Its passes go back and forth, and end in `output`.
    fn sort<T>(&self, output: &mut Slice<T>, scratch: &Slice<u64>) -> Result<()> {
        let passes = self.recipe.bytes;
        let other = (passes > 1).then(|| self.allocate(output.len())).transpose()?;
        let written_by =
            |pass: u32| if (passes - pass) % 2 == 1 { Some(&*output) } else { other.as_deref() };
        for step in 0..passes {
            let input = step.checked_sub(1).and_then(written_by);
            if step > 0 {
                self.count_digits(input, scratch, step)?;
            }
            self.launch(
                2,
                &Work { output: written_by(step), input, scratch: Some(scratch), step },
            )?;
        }
        Ok(())
    }

    /// Queues a plan whose elements go to `output`, which must be just as long.
    pub fn buffer_into<T>(self, output: &mut Slice<T>) -> Result<()> {
        if self.recipe.method == Method::Map {
            return self.launch(2, &Work::new(Some(output), None));
        }
        let scratch = self.scratch()?;
        if self.recipe.method == Method::Sort {
            self.count_digits::<T>(None, &scratch, 0)?;
            return self.sort(output, &scratch);
        }
        self.launch(2, &Work::new(Some(output), Some(&scratch)))
    }

    /// Waits to learn the output's length, and queues the rest.
    pub fn buffer<T: AnyBitPattern>(mut self) -> Result<Buffer<T>> {
        self.check_may_wait()?;
        if self.recipe.method == Method::Sort {
            let scratch = self.scratch()?;
            self.count_digits::<T>(None, &scratch, 0)?;
            let header = scratch.slice(..HEADER_WORDS).to_vec()?;
            if header[1] as usize > self.count {
                return Self { count: header[1] as usize, ..self }.buffer();
            }
            let mut output = self.allocate(header[0] as usize)?;
            return self.sort(&mut output, &scratch).map(|()| output);
        }
        let header = self.allocate(1)?;
        self.launch(1, &Work::<T>::new(None, Some(&header)))?;
        self.count = header.to_vec()?[0] as usize;
        if self.recipe.method == Method::Compact {
            return self.compact();
        }
        let mut output = self.allocate(self.count)?;
        self.buffer_into(&mut output).map(|()| output)
    }

    /// Reads the items once if there is room for all. Otherwise a first run only counts.
    fn compact<T: AnyBitPattern>(self) -> Result<Buffer<T>> {
        let spare_bytes =
            self.program.device.properties().memory_bytes.map_or(4 << 30, |all| all as usize / 8);
        let room =
            if self.count.saturating_mul(size_of::<T>()) <= spare_bytes { self.count } else { 0 };
        let mut roomy = match self.allocate(room) {
            Err(Error::OutOfMemory { .. }) => self.allocate(0)?,
            other => other?,
        };
        let scratch = self.scratch()?;
        self.launch(2, &Work { step: ANY_LENGTH, ..Work::new(Some(&roomy), Some(&scratch)) })?;
        let length = scratch.slice(..1).to_vec()?[0] as usize;
        if (length..=length.saturating_mul(MOST_SLACK)).contains(&roomy.len()) {
            roomy.truncate(length);
            return Ok(roomy);
        }
        let mut output = self.allocate(length)?;
        match length <= roomy.len() {
            true => output.copy_in(self.target()?, &roomy.slice(..length))?,
            false => self.buffer_into(&mut output)?,
        }
        Ok(output)
    }

    /// Queues a histogram with a bin for each element of `output`.
    pub fn counts_into(self, output: &mut Slice<usize>) -> Result<()> {
        self.program.device.check_owns("the output", output.device()).map_err(Error::invalid)?;
        output.fill_in(self.target()?, 0)?;
        self.launch(2, &Work::new(Some(output), None))
    }

    /// Queues a histogram.
    pub fn counts(self, bins: usize) -> Result<Buffer<usize>> {
        let mut output = self.allocate(bins)?;
        self.counts_into(&mut output).map(|()| output)
    }
}
