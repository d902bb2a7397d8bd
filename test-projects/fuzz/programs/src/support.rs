//! What every program may use.

pub use crate::cooperation::*;
use core::hash::{Hash, Hasher};
use core::sync::atomic::{AtomicU32, AtomicU64};
use dcompute::prelude::*;

pub const THREADS: usize = 32;
pub const INPUT_WORDS: usize = 64;
const REGION_BYTES: usize = 64;

/// Bytes that one thread has to itself, and then a word for its result.
pub type Region = [AtomicU64; REGION_BYTES / 8 + 1];

pub static TABLE: [u64; 5] = [3, u64::MAX, 1 << 63, 0x0123_4567_89ab_cdef, 0];

/// A region in any address space.
#[derive(Clone, Copy)]
pub struct Bytes<'a>(pub(crate) &'a Region);

/// A number, for which any bits will do.
pub trait Plain: Copy {}

macro_rules! plain {
    ($($number:ty)*) => {$(impl Plain for $number {})*};
}
plain!(u8 i8 u16 i16 u32 i32 u64 i64 u128 i128 usize isize f32 f64);

/// A float that is hashed by its bits.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Real<F>(pub F);

impl Hash for Real<f32> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u32(self.0.to_bits());
    }
}

impl Hash for Real<f64> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.0.to_bits());
    }
}

// SAFETY (of each block): the range lies in the region, which no other thread touches.
impl<'a> Bytes<'a> {
    fn at<T>(self, offset: usize) -> *mut T {
        self.0.as_ptr().cast_mut().wrapping_byte_add(offset).cast()
    }

    fn aligned<T>(self, index: usize) -> *mut T {
        self.at(index % (REGION_BYTES / size_of::<T>()) * size_of::<T>())
    }

    /// `T` is at most 8 bytes wide.
    pub fn get<T: Plain>(self, index: usize) -> T {
        unsafe { *self.aligned(index) }
    }

    pub fn set<T: Plain>(self, index: usize, value: T) {
        unsafe { *self.aligned(index) = value }
    }

    pub fn get_unaligned<T: Plain>(self, offset: usize) -> T {
        unsafe { self.at::<T>(offset % 32).read_unaligned() }
    }

    pub fn set_unaligned<T: Plain>(self, offset: usize, value: T) {
        unsafe { self.at::<T>(offset % 32).write_unaligned(value) }
    }

    /// `A` is an atomic integer.
    pub fn atomic<A>(self, index: usize) -> &'a A {
        unsafe { &*self.aligned(index) }
    }

    pub fn words(self) -> &'a [AtomicU32] {
        unsafe { core::slice::from_raw_parts(self.at(0), REGION_BYTES / 4) }
    }

    pub fn copy_from(self, to: usize, source: Self, from: usize, length: usize) {
        unsafe { self.at::<u8>(to % 32).copy_from(source.at(from % 32), length % 32) }
    }

    pub fn fill(self, offset: usize, length: usize, byte: u8) {
        unsafe { self.at::<u8>(offset % 32).write_bytes(byte, length % 32) }
    }

    pub fn is_before(self, other: Self, length: usize) -> bool {
        let bytes = |of: Self| unsafe { core::slice::from_raw_parts(of.at::<u8>(0), length % 16) };
        bytes(self) < bytes(other)
    }
}

pub struct Context<'a> {
    pub input: &'a [u64],
    pub floats: (&'a [f32], &'a [f64]),
    pub tally: Tally<'a>,
    pub private: Bytes<'a>,
    pub shared: Bytes<'a>,
    pub global: Bytes<'a>,
}

impl Context<'_> {
    pub fn word(&self, index: usize) -> u64 {
        // SAFETY: the runner passes this many. A check in every program would only repeat itself.
        unsafe { *self.input.get_unchecked(index.wrapping_add(local_id().x) % INPUT_WORDS) }
    }

    pub fn single(&self, index: usize) -> f32 {
        // SAFETY: the runner passes as many floats as words.
        unsafe { *self.floats.0.get_unchecked((index + local_id().x) % INPUT_WORDS) }
    }

    pub fn double(&self, index: usize) -> f64 {
        // SAFETY: the runner passes as many floats as words.
        unsafe { *self.floats.1.get_unchecked((index + local_id().x) % INPUT_WORDS) }
    }
}

/// Replaces a NaN, whose sign and payload may differ among targets, by a number.
pub fn settle<F: PartialEq + From<u8>>(value: F) -> F {
    #[expect(clippy::eq_op, reason = "this is the test for a NaN")]
    if value == value { value } else { 77.into() }
}

struct Digest(u64);

impl Hasher for Digest {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u8(byte));
    }

    fn write_u8(&mut self, value: u8) {
        self.write_u64(value.into());
    }

    fn write_u16(&mut self, value: u16) {
        self.write_u64(value.into());
    }

    fn write_u32(&mut self, value: u32) {
        self.write_u64(value.into());
    }

    fn write_u64(&mut self, value: u64) {
        self.0 = (self.0.rotate_left(5) ^ value).wrapping_mul(0x517c_c1b7_2722_0a95);
    }

    fn write_u128(&mut self, value: u128) {
        self.write_u64(value as u64);
        self.write_u64((value >> 64) as u64);
    }

    fn write_usize(&mut self, value: usize) {
        self.write_u64(value as u64);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

pub fn digest(value: impl Hash) -> u64 {
    let mut digest = Digest(1);
    value.hash(&mut digest);
    digest.finish()
}

/// `global` has a region for each thread, and then one for the tally.
pub fn run(
    only: usize,
    input: &[u64],
    floats: (&[f32], &[f64]),
    global: &[Region],
    main: impl Fn(&Context) -> u64,
) {
    let thread = local_id().x;
    if only < THREADS && only != thread {
        return;
    }
    let (private, tally) = (Region::default(), Tally(Bytes(&global[THREADS])));
    let (shared, global) = (&shared!([Region; THREADS])[thread], &global[thread]);
    let [private, shared, global] = [&private, shared, global].map(Bytes);
    (0..REGION_BYTES / 8).for_each(|index| shared.set(index, (u64::MAX / 5) << index));
    let mut result = main(&Context { input, floats, tally, private, shared, global });
    for index in 0..REGION_BYTES / 8 {
        result = digest((result, private.get::<u64>(index), shared.get::<u64>(index)));
    }
    // SAFETY: as for `Bytes`.
    unsafe { *global.at(REGION_BYTES) = result }
}
