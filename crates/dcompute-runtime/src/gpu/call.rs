//! A launch on a GPU as a value, and the steps that a driver takes for each command.

use crate::Result;
use crate::command::{Command, Direction, Origin, STATUS_BYTES, Transfer};
use crate::engine::{Bytes, GRANULE, NativeImage, Opaque, bytes_of, number_in};
use crate::kernel::{Input, Shape};
use dcompute_abi::image::pack_size;
use dcompute_abi::launch::{LaunchHeader, PUSH_CONSTANT_BYTES};
use dcompute_manifest::{ParameterLayout, guard::Reciprocal, opencl::Argument};
use std::ops::{Deref, DerefMut};
use std::{array, mem::MaybeUninit, sync::Arc};

/// A kernel, compiled for one device and one shape of block.
pub struct Code {
    pub name: String,
    /// See [`Module::entry`](super::Module::entry).
    pub entry: Arc<Opaque>,
    /// Where each parameter of a PTX entry point begins in the parameter block.
    pub fields: Vec<usize>,
    /// What an OpenCL entry point takes.
    pub arguments: Vec<Argument>,
    /// The module's own shared memory and the launch-sized arrays together.
    pub shared_bytes: usize,
    /// See [`Command::exclusive`].
    pub exclusive: Vec<u64>,
    /// Absent if another compiler made the module.
    pub own: Option<OwnCode>,
}

pub struct OwnCode {
    /// The number by which a panic names the kernel.
    pub number: u32,
    pub constants: u64,
    pub items_per_thread: u32,
    pub layout: ParameterLayout,
    /// The bytes that each parameter takes in the block.
    pub sizes: Vec<usize>,
    /// For each `Constant<T>` parameter that has a bank of constant memory: its index, the size of an element,
    /// and the bank's address.
    pub banks: Vec<(usize, usize, u64)>,
    /// For each matrix that TMA may read: the index of its layout, and the size of an element.
    pub tensor_maps: Vec<(usize, usize)>,
    /// The most blocks in one dispatch: along each axis, and in all, for which the scratch memory has room.
    pub max_grid: [u32; 3],
    pub max_blocks: Option<u32>,
}

impl OwnCode {
    /// The largest part of `blocks` that has at most `room` of them.
    #[cold]
    fn largest_grid(&self, blocks: [u32; 3], mut room: u32) -> [u32; 3] {
        array::from_fn(|axis| {
            let most = blocks[axis].clamp(1, self.max_grid[axis].min(room));
            room /= most;
            most
        })
    }
}

/// A parameter block.
#[derive(Clone)]
pub enum Parameters {
    Short([MaybeUninit<u8>; PUSH_CONSTANT_BYTES], usize),
    Long(Vec<MaybeUninit<u8>>),
}

impl Deref for Parameters {
    type Target = Bytes;

    #[inline]
    fn deref(&self) -> &Bytes {
        match self {
            Self::Short(bytes, length) => &bytes[..*length],
            Self::Long(bytes) => bytes,
        }
    }
}

impl DerefMut for Parameters {
    #[inline]
    fn deref_mut(&mut self) -> &mut Bytes {
        match self {
            Self::Short(bytes, length) => &mut bytes[..*length],
            Self::Long(bytes) => bytes,
        }
    }
}

/// What a Vulkan descriptor refers to, or an OpenCL argument that is an image.
#[derive(Clone)]
pub enum Binding {
    Image(Arc<dyn NativeImage>),
    Buffer { address: u64, size: usize },
}

#[derive(Clone)]
pub struct Call {
    pub code: Arc<Code>,
    pub shape: Shape,
    /// Its header is written anew for each dispatch.
    pub parameters: Parameters,
    pub bindings: Vec<(u32, Binding)>,
    /// The copies that fill its banks of constant memory.
    pub banks: Vec<Transfer>,
    /// See [`Self::magnitude`].
    pub magnitude: u32,
}

pub struct Dispatch<'a> {
    pub call: &'a Call,
    pub grid: [u32; 3],
    pub parameters: &'a Bytes,
}

/// What one call of a driver does.
pub enum Step<'a> {
    Dispatch(Dispatch<'a>),
    Copy(Transfer),
    Fill {
        address: u64,
        words: usize,
        word: u32,
    },
    CopyImage {
        image: &'a dyn NativeImage,
        address: u64,
        direction: Direction,
    },
    /// Two short copies to staging memory, in any order. The second may be empty.
    Fetch([Transfer; 2]),
    Replay(&'a Arc<Opaque>),
}

#[inline]
pub(super) fn put(parameters: &mut Bytes, offset: usize, bytes: &Bytes) {
    parameters[offset..][..bytes.len()].copy_from_slice(bytes);
}

impl Call {
    /// `reciprocals` are what a specialised module's guard has computed.
    #[inline]
    pub fn new(
        code: Arc<Code>,
        shape: Shape,
        inputs: &[Input],
        reciprocals: &[Reciprocal],
    ) -> Self {
        let own = code.own.as_ref().expect("only our kernels have inputs");
        let mut parameters = match own.layout.size.next_multiple_of(4) {
            size @ ..=PUSH_CONSTANT_BYTES => Parameters::Short([MaybeUninit::new(0); _], size),
            size => Parameters::Long(vec![MaybeUninit::new(0); size]),
        };
        let (block, mut bindings) = (&mut *parameters, Vec::new());
        for (index, (input, &offset)) in inputs.iter().zip(&own.layout.offsets).enumerate() {
            let words = match *input {
                Input::Value(bytes) => {
                    put(block, offset, bytes);
                    continue;
                }
                Input::Buffer { address, length } => [address, length as u64],
                Input::Shared { offset, length } => [offset as u64, length as u64],
                Input::Image { image, size } => {
                    bindings.push((index as u32, Binding::Image(image.clone())));
                    [image.argument(index), pack_size(size) as u64]
                }
            };
            match own.sizes[index] {
                8 => put(block, offset, bytes_of(&words[..1])),
                _ => put(block, offset, bytes_of(&words)),
            }
        }
        if let Some(&offset) = own.layout.offsets.get(inputs.len()) {
            put(block, offset, bytes_of(reciprocals));
        }
        let mut banks = Vec::new();
        for &(index, element, to) in &own.banks {
            if let Input::Buffer { address: from, length } = inputs[index] {
                banks.extend(
                    Some(Transfer { from, to, size: length * element }).filter(|it| it.size > 0),
                );
            }
        }
        let magnitude = Self::magnitude(shape, inputs.iter().copied());
        Self { code, shape, parameters, bindings, banks, magnitude }
    }

    /// Whether [`Self::redirect`] can ever make another launch of it.
    pub fn is_reusable(&self) -> bool {
        let holds_no_other_address =
            |own: &OwnCode| own.banks.is_empty() && own.tensor_maps.is_empty();
        self.bindings.is_empty() && self.code.own.as_ref().is_some_and(holds_no_other_address)
    }

    /// Makes it a launch with `inputs`, if those differ from its own only in their addresses, as most in a loop
    /// do. Such a launch has the same module and magnitude. It may change some addresses before it refuses.
    #[inline]
    pub fn redirect(&mut self, shape: Shape, inputs: &[Input]) -> bool {
        let (block, Some(own)) = (&mut *self.parameters, &self.code.own) else { return false };
        let places = own.layout.offsets.iter().zip(&own.sizes);
        self.shape == shape
            && inputs.iter().zip(places).all(|(input, (&offset, &size))| match *input {
                Input::Value(bytes) if bytes.len() <= 8 => {
                    number_in(bytes) == number_in(&block[offset..][..bytes.len()])
                }
                Input::Value(bytes) => {
                    let old = block[offset..][..bytes.len()].chunks(8);
                    bytes.chunks(8).zip(old).all(|(new, old)| number_in(new) == number_in(old))
                }
                Input::Buffer { address, length } => {
                    let (words, index) = (block.as_chunks_mut::<8>().0, offset / 8);
                    // Only an `#[item]` buffer's length is left out, and that is the extent.
                    let is_alike = (number_in(&words[index]) ^ address)
                        .is_multiple_of(GRANULE as u64)
                        && (size == 8 || number_in(&words[index + 1]) == length as u64);
                    if is_alike {
                        words[index] = address.to_le_bytes().map(MaybeUninit::new);
                    }
                    is_alike
                }
                // Equal lengths give equal offsets.
                Input::Shared { length, .. } => {
                    number_in(&block[offset + 8..][..8]) == length as u64
                }
                Input::Image { .. } => false,
            })
    }

    /// About the logarithm of the product of a launch's sizes and numbers. Launches of one kernel that
    /// have the same magnitude are taken to last about as long.
    #[inline]
    pub fn magnitude<'a>(shape: Shape, inputs: impl Iterator<Item = Input<'a>>) -> u32 {
        let bits = |number: usize| usize::BITS - number.leading_zeros();
        let of_word = |bytes: &Bytes| bits(number_in(bytes) as usize);
        let of_input = |input| match input {
            Input::Value(bytes) => bytes.chunks(4).map(of_word).sum(),
            Input::Buffer { length, .. } | Input::Shared { length, .. } => bits(length),
            Input::Image { size, .. } => bits(size.iter().product()),
        };
        bits(shape.extent.iter().product()) + inputs.map(of_input).sum::<u32>()
    }

    /// A large launch goes out in parts.
    #[inline]
    fn dispatches(
        &self,
        origin: Origin,
        mut each: impl FnMut(Dispatch) -> Result<()>,
    ) -> Result<()> {
        let Shape { extent, blocks, .. } = self.shape;
        let Some(own) = &self.code.own else {
            return each(Dispatch { call: self, grid: blocks, parameters: &self.parameters });
        };
        let most = own.max_blocks.map_or(own.max_grid, |room| own.largest_grid(blocks, room));
        let (mut parameters, mut first_block) = (self.parameters.clone(), [0; 3]);
        loop {
            let header = LaunchHeader {
                report: origin.mailbox.address,
                constants: own.constants,
                extent_x: extent[0] as u64,
                extent_yz: [extent[1] as u32, extent[2] as u32],
                first_block,
                serial: origin.label.serial,
                kernel: u64::from(origin.label.stream) << 32 | u64::from(own.number),
            };
            put(&mut parameters, 0, bytes_of(&[header]));
            let mut left: [u32; 3] = array::from_fn(|axis| blocks[axis] - first_block[axis]);
            if own.items_per_thread > 1 {
                left[0] = left[0].div_ceil(own.items_per_thread);
            }
            let grid = array::from_fn(|axis| left[axis].min(most[axis]));
            each(Dispatch { call: self, grid, parameters: &parameters })?;
            let Some(axis) = (0..3).find(|&axis| grid[axis] < left[axis]) else { return Ok(()) };
            first_block[axis] += grid[axis] * if axis == 0 { own.items_per_thread } else { 1 };
            first_block[..axis].fill(0);
        }
    }
}

/// Calls `each` with the steps of `command`, in order.
#[inline]
pub fn steps(
    command: &Command,
    origin: Origin,
    mut each: impl FnMut(Step) -> Result<()>,
) -> Result<()> {
    match *command {
        Command::Dispatch(ref call) => {
            call.banks.iter().try_for_each(|&copy| each(Step::Copy(copy)))?;
            call.dispatches(origin, |dispatch| each(Step::Dispatch(dispatch)))
        }
        Command::Copy(copy, _) => each(Step::Copy(copy)),
        Command::Fill { address, words, word } => each(Step::Fill { address, words, word }),
        Command::CopyImage { ref image, address, direction, .. } => {
            each(Step::CopyImage { image: &**image, address, direction })
        }
        Command::Fetch { status, data } => each(Step::Fetch([
            Transfer { from: origin.mailbox.address, to: status, size: STATUS_BYTES },
            data,
        ])),
        Command::Replay { ref instance, .. } => each(Step::Replay(instance)),
        Command::Native(_) => unreachable!("only the CPU prepares native calls"),
    }
}
