//! Finds races, reads of unwritten shared memory, and barriers that only some threads reach.
//!
//! Blocks run one after another. Each word of memory remembers its last write and some reads since,
//! and a new access is a race unless something orders it after those. The orderings of `core`'s
//! atomics cannot be seen from here, so a fence on both sides is taken to order accesses.

use super::worker;
use dcompute::__private::scheduler::{Access, Place};
use std::collections::{HashMap, HashSet};

const MAX_FINDINGS: usize = 20;

type Position = [usize; 3];

/// Who made an access, when and where.
#[derive(Clone, Copy)]
struct Stamp {
    thread: Position,
    block: usize,
    subgroup: usize,
    time: u64,
    place: Place,
}

#[derive(Default)]
struct Word {
    write: Option<Stamp>,
    /// The earliest and the latest that nothing has ordered yet. Whoever writes is not both of them.
    reads: [Option<Stamp>; 2],
}

/// What orders accesses. Each number is the time at which such a thing last happened.
#[derive(Default)]
struct Order {
    now: u64,
    /// The number of the block that runs.
    block: usize,
    barrier: u64,
    /// That of the subgroup that runs; subgroups only change turns between barriers.
    subgroup_barrier: u64,
    fence_by_thread: HashMap<Position, u64>,
    fence_by_block: HashMap<usize, u64>,
}

impl Order {
    fn tick(&mut self) -> u64 {
        self.now += 1;
        self.now
    }

    fn precedes(&self, earlier: Stamp, current: Stamp) -> bool {
        let is_since = |time: Option<&u64>| time.is_some_and(|&time| time > earlier.time);
        if earlier.block != current.block {
            return [earlier, current]
                .iter()
                .all(|it| is_since(self.fence_by_block.get(&it.block)));
        }
        earlier.thread == current.thread
            || earlier.time < self.barrier
            || earlier.subgroup == current.subgroup && earlier.time < self.subgroup_barrier
            || [earlier, current].iter().all(|it| is_since(self.fence_by_thread.get(&it.thread)))
    }
}

#[derive(Default)]
struct Findings {
    /// The kind and the places of each.
    seen: HashSet<(&'static str, Place, Place)>,
    lines: Vec<String>,
}

impl Findings {
    fn add(&mut self, kind: &'static str, [a, b]: [Place; 2], detail: impl FnOnce() -> String) {
        if self.lines.len() < MAX_FINDINGS && self.seen.insert((kind, a.min(b), a.max(b))) {
            self.lines.push(format!("{kind}: {}", detail()));
        }
    }
}

#[derive(Default)]
pub struct Sanitizer {
    order: Order,
    global: HashMap<usize, Word>,
    shared: HashMap<usize, Word>,
    findings: Findings,
}

impl Sanitizer {
    pub fn begin_block(&mut self) {
        self.order.block += 1;
        self.shared.clear();
    }

    pub fn fence(&mut self) {
        let now = self.order.tick();
        self.order.fence_by_thread.insert(worker::position(), now);
        self.order.fence_by_block.insert(self.order.block, now);
    }

    pub fn subgroup_barrier(&mut self) {
        self.order.subgroup_barrier = self.order.tick();
    }

    /// Takes each thread that has not panicked, with the barrier that it waits at unless it returned.
    pub fn barrier(&mut self, stops: &[(Position, Option<Place>)]) {
        self.order.barrier = self.order.tick();
        let Some((thread, place)) = stops.iter().find_map(|&(at, stop)| Some((at, stop?))) else {
            return;
        };
        if let Some(&(other, stop)) = stops.iter().find(|(_, stop)| *stop != Some(place)) {
            let elsewhere = stop.map_or("has returned".into(), |at| format!("waits at {at}"));
            self.findings.add(
                "barrier that only some threads reach",
                [place, stop.unwrap_or(place)],
                || format!("thread {thread:?} waits at {place}, and thread {other:?} {elsewhere}"),
            );
        }
    }

    pub fn access(&mut self, Access { address, layout, is_shared, is_write, place }: Access) {
        let (thread, subgroup) = (worker::position(), dcompute::subgroup::id());
        let own =
            Stamp { thread, block: self.order.block, subgroup, time: self.order.tick(), place };
        let (words, race) = match is_shared {
            true => (&mut self.shared, "data race on shared memory"),
            false => (&mut self.global, "data race on global memory"),
        };
        let verb = |writes| if writes { "writes" } else { "reads" };
        for address in (address..address + layout.size()).step_by(layout.align().min(8)) {
            let word = words.entry(address).or_default();
            let unordered = |earlier: &Stamp| !self.order.precedes(*earlier, own);
            let mut reads = word.reads.into_iter().flatten().filter(unordered);
            let racing_reads = reads.clone().filter(|_| is_write).map(|read| (read, false));
            for (other, wrote) in
                word.write.filter(unordered).map(|it| (it, true)).into_iter().chain(racing_reads)
            {
                self.findings.add(race, [other.place, place], || {
                    let first =
                        format!("thread {:?} {} at {}", other.thread, verb(wrote), other.place);
                    format!("{first}, and thread {thread:?} {} at {place}", verb(is_write))
                });
            }
            if is_write {
                *word = Word { write: Some(own), reads: [None; 2] };
                continue;
            }
            if is_shared && word.write.is_none() {
                self.findings.add("read of unwritten shared memory", [place; 2], || {
                    format!("thread {thread:?} reads at {place}")
                });
            }
            word.reads = [reads.next(), Some(own)];
        }
    }

    pub fn findings(self) -> Vec<String> {
        self.findings.lines
    }
}
