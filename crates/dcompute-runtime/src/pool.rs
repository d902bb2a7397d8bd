//! Keeps the memory of dropped buffers for new ones, since a driver's own calls are slow, and may wait for the device.
//!
//! A block comes back at once, with the points up to which queued work may still use it. It can go out again
//! as soon as those are passed, or earlier to a stream whose own order keeps the new use after them.

use crate::engine::{Allocation, Bytes, Driver, Placement, pointer};
use crate::{lock, timeline::Point};
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};

/// The size of the smallest blocks. In staging memory they are cut from a page, and never given back.
pub const SLOT_BYTES: usize = 256;
pub const PAGE_BYTES: usize = 256 * SLOT_BYTES;
/// The most idle memory that the pool keeps on the host, or on a device whose size is unknown.
const HOST_LIMIT: usize = 256 << 20;

/// The size of the block that serves a request. It wastes an eighth at most, and never over 2 MiB.
pub fn block_size(size: usize) -> usize {
    size.next_multiple_of((size.next_power_of_two() / 16).clamp(SLOT_BYTES, 2 << 20))
}

pub struct Block {
    pub allocation: Allocation,
    pub pending: Vec<Point>,
}

impl Block {
    fn is_slot(&self) -> bool {
        (self.allocation.placement, self.allocation.size) == (Placement::Staging, SLOT_BYTES)
    }
}

/// The bytes of a device's memory that the runtime holds for buffers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUsage {
    /// What buffers, graphs and the runtime itself are using.
    pub in_use: usize,
    /// What the pool keeps for new buffers.
    pub idle: usize,
}

/// The memory on the device, or that on the host.
struct Account {
    usage: MemoryUsage,
    idle_limit: usize,
}

pub struct Pool {
    driver: Arc<dyn Driver>,
    /// The idle blocks of each placement and size, each with the count of blocks returned before it.
    idle: BTreeMap<(Placement, usize), VecDeque<(Block, u64)>>,
    returned: u64,
    accounts: [Account; 2],
    pages: Vec<Allocation>,
}

fn account_of(placement: Placement) -> usize {
    usize::from(placement != Placement::Device)
}

impl Pool {
    pub fn new(driver: Arc<dyn Driver>, device_bytes: Option<u64>) -> Self {
        let limits = [device_bytes.map_or(HOST_LIMIT, |bytes| (bytes / 8) as usize), HOST_LIMIT];
        let accounts = limits.map(|idle_limit| Account { usage: Default::default(), idle_limit });
        Self { driver, idle: BTreeMap::new(), returned: 0, accounts, pages: Vec::new() }
    }

    pub fn usage(&self) -> MemoryUsage {
        self.accounts[account_of(Placement::Device)].usage
    }

    pub fn is_over_limit(&self) -> bool {
        self.is_over_limit_for(Placement::Device) || self.is_over_limit_for(Placement::Staging)
    }

    pub fn is_over_limit_for(&self, placement: Placement) -> bool {
        let Account { usage, idle_limit } = &self.accounts[account_of(placement)];
        usage.idle > *idle_limit
    }

    fn usage_of(&mut self, allocation: &Allocation) -> &mut MemoryUsage {
        &mut self.accounts[account_of(allocation.placement)].usage
    }

    /// Takes in what the driver has just allocated for a block of `size`, and gives that block.
    pub fn adopt(&mut self, allocation: Allocation, size: usize) -> Block {
        self.usage_of(&allocation).in_use += allocation.size;
        let part = |offset: usize| {
            let [address, host] =
                [allocation.address, allocation.host].map(|it| it + offset as u64);
            Block { allocation: Allocation { address, host, size, ..allocation }, pending: vec![] }
        };
        if size < allocation.size {
            self.pages.push(allocation);
            (size..allocation.size).step_by(size).for_each(|offset| self.put(part(offset)));
        }
        part(0)
    }

    /// Stops counting a block that will not come back.
    pub fn disown(&mut self, block: &Block) {
        self.usage_of(&block.allocation).in_use -= block.allocation.size;
    }

    pub fn put(&mut self, mut block: Block) {
        block.allocation.is_zeroed = false;
        let Allocation { placement, size, .. } = block.allocation;
        self.disown(&block);
        self.usage_of(&block.allocation).idle += size;
        self.returned += 1;
        let list = self.idle.entry((placement, size)).or_default();
        match block.pending.is_empty() {
            true => list.push_front((block, self.returned)),
            false => list.push_back((block, self.returned)),
        }
    }

    /// An idle block of `size`, or of up to a quarter more. It looks at `depth` blocks at each end of a list:
    /// the newest are the likeliest to be of the same stream, and the oldest to be finished.
    pub fn take(
        &mut self,
        placement: Placement,
        size: usize,
        depth: usize,
        mut is_usable: impl FnMut(&Block) -> bool,
    ) -> Option<Block> {
        let sizes = (placement, size)..=(placement, size.saturating_add(size / 4));
        let (block, _) = self.idle.range_mut(sizes).find_map(|(_, list)| {
            let oldest = depth.min(list.len());
            let mut indices = (0..oldest).chain((oldest..list.len()).rev().take(depth));
            list.remove(indices.find(|&index| is_usable(&list[index].0))?)
        })?;
        let usage = self.usage_of(&block.allocation);
        usage.idle -= block.allocation.size;
        usage.in_use += block.allocation.size;
        Some(block)
    }

    /// The points that keep idle blocks from being given back.
    pub fn pending(&self) -> impl Iterator<Item = Point> {
        self.idle.values().flatten().flat_map(|(block, _)| &block.pending).copied()
    }

    /// Takes out finished blocks for the caller to free: all, or else the oldest ones over the limits.
    pub fn evict(&mut self, all: bool, is_finished: impl Fn(Point) -> bool) -> Vec<Allocation> {
        let mut blocks = Vec::from_iter(std::mem::take(&mut self.idle).into_values().flatten());
        blocks.sort_unstable_by_key(|&(_, age)| age);
        let mut evicted = Vec::new();
        for (block, age) in blocks {
            let Allocation { placement, size, .. } = block.allocation;
            let Account { usage, idle_limit } = &mut self.accounts[account_of(placement)];
            let is_free = !block.is_slot() && block.pending.iter().copied().all(&is_finished);
            if is_free && (all || usage.idle > *idle_limit) {
                usage.idle -= size;
                evicted.push(block.allocation);
            } else {
                self.idle.entry((placement, size)).or_default().push_back((block, age));
            }
        }
        evicted
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        for allocation in self.evict(true, |_| true).into_iter().chain(self.pages.drain(..)) {
            // SAFETY: a device waits for all of its work before it drops its pool.
            unsafe { self.driver.free(allocation) }
        }
    }
}

/// A block that the runtime uses itself. Dropping it takes no lock but the pool's.
pub struct Scratch {
    pub allocation: Allocation,
    /// The last point at which a command uses it. All that do are in one stream.
    pub pending: Option<Point>,
    pool: Arc<Mutex<Pool>>,
}

impl Scratch {
    /// No queued work may use `block`.
    pub fn new(block: Block, pool: &Arc<Mutex<Pool>>) -> Self {
        Self { allocation: block.allocation, pending: None, pool: pool.clone() }
    }

    /// The host's view of a part of it, which must lie in staging memory.
    pub fn range(&self, offset: usize, size: usize) -> *mut Bytes {
        assert!(offset + size <= self.allocation.size);
        std::ptr::slice_from_raw_parts_mut(pointer(self.allocation.host + offset as u64), size)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let pending = Vec::from_iter(self.pending);
        lock(&self.pool).put(Block { allocation: self.allocation, pending });
    }
}

#[test]
fn a_block_wastes_little() {
    for size in (0..40).flat_map(|bits| [1usize << bits, (1 << bits) + 1, 3 << bits]) {
        let waste = block_size(size) - size;
        assert!(waste <= (size / 8).clamp(SLOT_BYTES, 2 << 20), "{size}");
        assert_eq!(block_size(block_size(size)), block_size(size));
    }
}
