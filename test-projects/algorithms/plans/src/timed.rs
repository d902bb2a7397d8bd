//! The benchmark's plans. `comparisons/src/cub.cu` has their twins.

use bytemuck::{Pod, Zeroable};
use dcompute::parallel::*;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Body {
    pub speed: f32,
    pub kind: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Totals {
    pub energy: f32,
    pub count: u32,
}

impl Totals {
    pub const NONE: Self = Self { energy: 0.0, count: 0 };

    pub fn of(body: &Body, masses: &[f32]) -> Self {
        Self { energy: masses[body.kind as usize] * body.speed * body.speed, count: 1 }
    }

    pub fn plus(self, other: Self) -> Self {
        Self { energy: self.energy + other.energy, count: self.count + other.count }
    }
}

/// A key of 64 bits, and a value of 32.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    pub halves: [u32; 2],
    pub value: u32,
}

impl Entry {
    pub fn key(&self) -> u64 {
        u64::from(self.halves[1]) << 32 | u64::from(self.halves[0])
    }
}

/// The same as a `u64` and a `u32` would lie in a struct.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PaddedEntry {
    pub key: u64,
    pub value: u32,
    pub padding: u32,
}

#[parallel]
pub fn sum(words: &[u32]) -> impl Reduce<u32> {
    each(words).sum()
}

#[parallel]
pub fn energy(bodies: &[Body], masses: &[f32], least: f32) -> impl Reduce<Totals> {
    each(bodies)
        .filter(move |body| body.speed > least)
        .map(|body| Totals::of(body, masses))
        .reduce(Totals::NONE, Totals::plus)
}

#[parallel]
pub fn offsets(words: &[u32]) -> impl Scan<u32> {
    each(words).copied().exclusive_scan(0, u32::wrapping_add)
}

#[parallel]
pub fn odd_words(words: &[u32]) -> impl Collect<u32> {
    each(words).copied().filter(|word| word % 2 == 1).collect()
}

#[parallel]
pub fn sorted_words(words: &[u32]) -> impl Sort<u32> {
    each(words).copied().sorted_by_key(|&word| word)
}

#[parallel]
pub fn sorted_entries(entries: &[Entry]) -> impl Sort<Entry> {
    each(entries).copied().sorted_by_key(Entry::key)
}

#[parallel]
pub fn sorted_padded_entries(entries: &[PaddedEntry]) -> impl Sort<PaddedEntry> {
    each(entries).copied().sorted_by_key(|entry| entry.key)
}

#[parallel]
pub fn shades(pixels: &[u8]) -> impl Histogram {
    each(pixels).histogram(|&shade| shade.into())
}
