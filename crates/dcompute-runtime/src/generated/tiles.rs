//! Launches a tile kernel, and chooses among its instances.

use super::{Argument, Program};
use crate::kernel::Input;
use crate::matrix::{AnyMatrix, Opened, span};
use crate::stream::Target;
use crate::timeline::Access;
use crate::{Backend, Buffer, Launch, Result, lock};
use dcompute_abi::tiles::{LAYOUT_NAME, MatrixLayout};
use dcompute_manifest::Parameter;
use std::time::Duration;

/// An instance is timed in batches of launches that last about this long, but have no more than `MOST_IN_BATCH`.
const BATCH_TIME: Duration = Duration::from_millis(1);
const MOST_IN_BATCH: u32 = 16;
const BATCHES: usize = 3;

/// The fastest of some instances, whose first has this identity, for matrices of about these sizes.
pub type TuningKey = ((usize, usize), Vec<u32>);

impl<'a> Argument<'a> {
    /// Passes the layout of a matrix.
    pub fn layout<T: 'a>(matrix: &'a impl AnyMatrix<T>) -> Self {
        Self::value(&matrix.matrix().0.layout)
    }

    /// Passes the elements of a matrix.
    pub fn matrix<T: 'a>(matrix: &'a impl AnyMatrix<T>) -> Self {
        let Opened(matrix) = matrix.matrix();
        let address = matrix.slice.address() + (matrix.offset * size_of::<T>()) as u64;
        Self {
            input: Input::Buffer { address, length: span(&matrix.layout) as usize },
            resource: Some(matrix.slice.resource()),
        }
    }

    /// What [`Self::layout`] has passed, if this argument is for such a parameter.
    fn as_layout(&self, parameter: &Parameter) -> Option<MatrixLayout> {
        let Input::Value(bytes) = self.input else { return None };
        // SAFETY: only the layout of a matrix has this name, which is no identifier.
        parameter
            .name
            .ends_with(LAYOUT_NAME)
            .then(|| unsafe { bytes.as_ptr().cast::<MatrixLayout>().read_unaligned() })
    }
}

impl Program {
    /// Queues the tile kernel at the one of `instances` that is fastest.
    ///
    /// # Safety
    /// As for [`Self::launch`], with each of them.
    pub unsafe fn launch_tiles(&self, instances: &[usize], arguments: &[Argument]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            let index =
                if let [only] = *instances { only } else { self.choose(instances, arguments)? };
            self.launch_instance(index, arguments)
        }
    }

    /// # Safety
    /// As for [`Self::launch`].
    unsafe fn launch_instance(&self, index: usize, arguments: &[Argument]) -> Result<()> {
        let (kernel, mut first) = (&self.kernels[index], None);
        let parameters = &kernel.description.parameters;
        for (position, Parameter { name, tile, .. }) in parameters.iter().enumerate() {
            let Some(tile) = *tile else { continue };
            let layout = arguments[position - 1]
                .as_layout(&parameters[position - 1])
                .expect("a layout comes first");
            let counts = layout.tile_counts(tile);
            let (first_name, first_counts) = *first.get_or_insert((name, counts));
            if counts != first_counts {
                return Err(kernel.refusal(format!(
                    "each output needs as many batches, rows and columns of tiles, but `{first_name}` has {first_counts:?} and `{name}` has {counts:?}"
                )));
            }
        }
        let (name, counts) = first.expect("a tile kernel has an output");
        let Some(blocks) =
            counts.into_iter().rev().try_fold(u32::from(!counts.contains(&0)), u32::checked_mul)
        else {
            return Err(kernel.refusal(format!(
                "`{name}` has {counts:?} tiles, and the limit is 2^32 - 1 in all"
            )));
        };
        let block = (self.device.backend() == Backend::Cpu).then_some([1; 3]);
        let mut inputs = Vec::from_iter(arguments.iter().map(|argument| argument.input));
        let mut uses = vec![(0, Access::Read); arguments.len()];
        // SAFETY: the caller's promise, and there is a block for each tile.
        unsafe {
            self.launch_any(
                index,
                &Launch::blocks(blocks),
                block,
                arguments,
                &mut inputs,
                &mut uses,
            )
        }
    }

    /// Sizes count with their two leading bits, so that a matrix that grows is not timed at each step. Whether rows
    /// are contiguous and aligned counts too.
    fn tuning_key(&self, first: usize, arguments: &[Argument]) -> TuningKey {
        let (kernel, mut numbers) = (&self.kernels[first], Vec::new());
        let parameters = &kernel.description.parameters;
        for (position, (argument, parameter)) in arguments.iter().zip(parameters).enumerate() {
            let (Some(MatrixLayout { sizes, strides, .. }), Some(next)) =
                (argument.as_layout(parameter), parameters.get(position + 1))
            else {
                continue;
            };
            let unit = |size: u32| 1 << size.checked_ilog2().unwrap_or(0).saturating_sub(1);
            numbers.extend(sizes.map(|size| size.div_ceil(unit(size)).saturating_mul(unit(size))));
            numbers.push(
                (strides[2] == 1 && strides[1].wrapping_mul(next.size as u64).is_multiple_of(16))
                    .into(),
            );
        }
        (kernel.identity, numbers)
    }

    /// # Safety
    /// As for [`Self::launch_tiles`].
    unsafe fn choose(&self, instances: &[usize], arguments: &[Argument]) -> Result<usize> {
        let (key, tunings) =
            (self.tuning_key(instances[0], arguments), &self.device.scheduler().tunings);
        if let Some(&index) = lock(tunings).get(&key) {
            return Ok(index);
        }
        let (target, mut fastest) = (self.target("a launch")?, (Duration::MAX, instances[0]));
        // A recording cannot wait, and its inputs may not hold their values yet.
        if let Target::Graph(_) = target {
            return Ok(instances[0]);
        }
        let parameters = &self.kernels[instances[0]].description.parameters;
        let copies = arguments
            .iter()
            .zip(parameters)
            .map(|(argument, parameter)| self.copy_output(argument, parameter, target));
        let copies = copies.collect::<Result<Vec<_>>>()?;
        let trial = Vec::from_iter(arguments.iter().zip(&copies).map(|(&argument, copy)| {
            match (argument.input, copy) {
                (Input::Buffer { length, .. }, &Some((ref copy, address))) => Argument {
                    input: Input::Buffer { address, length },
                    resource: Some(copy.resource()),
                },
                _ => argument,
            }
        }));
        for &index in instances {
            // SAFETY: the caller's promise, and each copy has its original's size and alignment.
            fastest = fastest.min((unsafe { self.time(index, &trial) }?, index));
        }
        Ok(*lock(tunings).entry(key).or_insert(fastest.1))
    }

    /// A copy of the elements, if `argument` is an output, and the address of the first.
    fn copy_output(
        &self,
        argument: &Argument,
        parameter: &Parameter,
        target: Target,
    ) -> Result<Option<(Buffer<u8>, u64)>> {
        let (Input::Buffer { address, length }, Some(resource), Some(_)) =
            (argument.input, argument.resource, parameter.tile)
        else {
            return Ok(None);
        };
        let bytes = length * parameter.size;
        let mut copy = Buffer::<u8>::unwritten(&self.device, target, bytes + parameter.align)?;
        let start =
            (copy.address().next_multiple_of(parameter.align as u64) - copy.address()) as usize;
        copy.slice_mut(start..start + bytes)
            .copy_in(target, &Buffer::over(resource.clone(), address, bytes))?;
        let address = copy.address() + start as u64;
        Ok(Some((copy, address)))
    }

    /// The least time of one launch, after a first one that may compile.
    ///
    /// # Safety
    /// As for [`Self::launch`].
    unsafe fn time(&self, index: usize, arguments: &[Argument]) -> Result<Duration> {
        let stream = self.stream.clone().unwrap_or_else(|| self.device.main_stream());
        let batch = |count: u32| {
            let start = stream.record()?;
            // SAFETY: the caller's promise.
            (0..count).try_for_each(|_| unsafe { self.launch_instance(index, arguments) })?;
            Ok(stream.record()?.elapsed_since(&start)? / count)
        };
        let once = batch(1).and_then(|_| batch(1))?;
        let count = (BATCH_TIME.div_duration_f64(once) as u32).min(MOST_IN_BATCH);
        (0..BATCHES)
            .filter(|_| count > 0)
            .try_fold(once, |least, _| batch(count).map(|time| least.min(time)))
    }
}
