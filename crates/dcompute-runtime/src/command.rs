//! Work as a value, which a queue runs or a graph keeps, and where its kernels report.

use crate::engine::{NativeImage, Opaque};
use crate::{Error, cpu, gpu};
use dcompute_abi::report::Status;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

/// Each range must lie in one allocation, and not be empty.
#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "a launch on a GPU must not allocate")]
pub enum Command {
    Dispatch(gpu::Call),
    Native(Arc<cpu::Call>),
    Copy(Transfer, Route),
    /// The address must be aligned to a word.
    Fill {
        address: u64,
        words: usize,
        word: u32,
    },
    /// All the texels must fit at the address, which is aligned to a granule.
    CopyImage {
        image: Arc<dyn NativeImage>,
        address: u64,
        bytes: usize,
        direction: Direction,
    },
    /// Copies the report's status to `status` in staging memory, and makes a copy of at most
    /// [`FETCHED_BYTES`] along with it. That copy may be empty.
    Fetch {
        status: u64,
        data: Transfer,
    },
    /// A driver's form of a graph.
    Replay {
        instance: Arc<Opaque>,
        exclusive: Arc<[u64]>,
    },
}

/// The room that a fetched status takes.
pub const STATUS_BYTES: usize = size_of::<Status>().next_multiple_of(16);
pub const FETCHED_BYTES: usize = 256 - STATUS_BYTES;

/// The two ranges must not overlap.
#[derive(Clone, Copy, Default)]
pub struct Transfer {
    pub from: u64,
    pub to: u64,
    pub size: usize,
}

/// What a profile calls a copy.
#[derive(Clone, Copy)]
pub enum Route {
    OnDevice,
    ToDevice(Part),
    ToHost(Part),
    /// The runtime's own copies, which a profile leaves out.
    Internal,
}

/// A large transfer goes in parts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    First,
    Later,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    ToImage,
    FromImage,
}

impl Command {
    /// The replay of a driver's graph of `commands`, which also overwrites the runtime's memory at `own`.
    pub fn replay(instance: Arc<Opaque>, commands: &[Self], own: Option<u64>) -> Self {
        let exclusive = commands.iter().flat_map(Self::exclusive).copied().chain(own);
        Self::Replay { instance, exclusive: BTreeSet::from_iter(exclusive).into_iter().collect() }
    }

    /// Whether it has a kernel of ours, which can panic, and is skipped after another's panic.
    #[inline]
    pub fn may_fail(&self) -> bool {
        match self {
            Self::Dispatch(call) => call.code.own.is_some(),
            Self::Native(_) | Self::Replay { .. } => true,
            _ => false,
        }
    }

    /// The addresses of the runtime's own memory that it overwrites, such as a bank of constants.
    /// No other stream may use them meanwhile.
    #[inline]
    pub fn exclusive(&self) -> &[u64] {
        match self {
            Self::Dispatch(call) => &call.code.exclusive,
            Self::Replay { exclusive, .. } => exclusive,
            _ => &[],
        }
    }
}

/// Where kernels leave their panics and their output.
pub struct Mailbox {
    /// The address of a GPU's [`Report`](dcompute_abi::report::Report).
    pub address: u64,
    /// What the CPU has in its place.
    pub native: Mutex<Reports>,
}

/// What kernels have reported.
#[derive(Clone, Default)]
pub struct Reports {
    pub failure: Option<(Error, Label)>,
    pub output: Vec<u8>,
    pub lost_lines: u32,
}

/// What a launch leaves in the report if it panics, so that the host knows which one it was.
#[derive(Clone, Copy)]
pub struct Label {
    pub stream: u32,
    /// Never zero.
    pub serial: u32,
}

impl Label {
    /// The serial numbers of launches wrap around after this one. Graphs take the higher ones.
    pub const LAST_SERIAL: u64 = (1 << 31) - 1;
    const IN_GRAPH: u32 = u32::MAX;

    pub fn of_submission(stream: usize, number: u64) -> Self {
        Self { stream: stream as u32, serial: (number % Self::LAST_SERIAL) as u32 + 1 }
    }

    /// A graph's launch has one label in all replays.
    pub fn in_graph() -> Self {
        use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
        static COUNT: AtomicU32 = AtomicU32::new(0);
        Self { stream: Self::IN_GRAPH, serial: COUNT.fetch_add(1, Relaxed) | 1 << 31 }
    }

    /// The stream and the number that it was made of, given any later number.
    pub fn submission(self, later: u64) -> Option<(usize, u64)> {
        let age = later.checked_sub(u64::from(self.serial) - 1)? % Self::LAST_SERIAL;
        (self.stream != Self::IN_GRAPH).then_some((self.stream as usize, later - age))
    }
}

/// What a queue needs to know of a command's place on the timeline.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub mailbox: &'a Arc<Mailbox>,
    pub label: Label,
}

#[test]
fn a_label_gives_its_submission_back_after_the_serial_number_has_wrapped() {
    for number in [1, Label::LAST_SERIAL - 1, Label::LAST_SERIAL, 5 << 40] {
        for later in [number, number + 1, number + 1000] {
            assert_eq!(Label::of_submission(3, number).submission(later), Some((3, number)));
        }
    }
    assert_eq!(Label::in_graph().submission(5 << 40), None);
}
