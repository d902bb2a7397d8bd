//! Brings a factor from its matrix to a panel, a slice of its depth at a time.
//!
//! Vulkan has no copy that runs in the background. So there, a slice is loaded into registers while earlier ones are
//! multiplied, and a pipeline carries the first slices of each step over from the step before. A load from memory
//! outlasts the product of one slice, so two feeds take turns if the slices are even in number.
//!
//! Those loads are under no condition: at the end of a branch, NVIDIA's driver would move their results, and wait for
//! them. A slice that they have missed, such as a pipeline's first, is loaded when it is needed.

use super::panel::{CHUNK_BYTES, Chunk, Panel};
use super::{Team, is_cuda, threads};
use crate::tiles::staged::{Source, Successor, private::Unrolling};
use crate::tiles::{Factor, region::Region};

/// One thread's share of the largest slice: 4 chunks for each of under 384 positions along the side, among 128 threads.
const MOST_CHUNKS: usize = 12;

/// A thread's share of a slice. It is a variable of its own, as it can lie in registers only once its loops are
/// unrolled, and their counts must be known before that.
pub type Chunks = [Chunk; MOST_CHUNKS];

pub const NO_CHUNKS: Chunks = [Chunk([0; 4]); _];

/// What is loaded in place of a chunk that lies outside its matrix.
static ZEROS: Chunk = Chunk([0; 4]);

/// Where [`Chunks`] has the chunk that a thread takes in the round `first` of [`Team::share_out`].
#[inline(always)]
fn index(first: u32) -> usize {
    (first / threads().max(1)) as usize % MOST_CHUNKS
}

/// Copies only the chunks that a slice for `panel` has. A copy of the rest would stay in memory.
#[inline(always)]
fn copy_chunks(panel: Panel, from: &Chunks, to: &mut Chunks) {
    Team::block().share_out(panel.rows * panel.row_bytes / CHUNK_BYTES, |first| {
        to[index(first)] = from[index(first)]
    });
}

/// Loads this thread's share of the first `rows` rows of a slice for `panel`, and zeros for the rest.
///
/// # Safety
/// Each chunk of those rows must be aligned, and lie either in the matrix or outside it.
#[inline(always)]
unsafe fn load_chunks<F: Factor>(panel: Panel, slice: &Region<F>, rows: u32, chunks: &mut Chunks) {
    panel.for_each_chunk(Team::block(), slice, |first, row, chunk, start| {
        let is_inside =
            (row < rows) & (chunk * CHUNK_BYTES / (size_of::<F>() as u32) < slice.inside[1]);
        let from = core::hint::select_unpredictable(is_inside, start.cast(), &raw const ZEROS);
        // SAFETY: the caller's promise. The compiler joins the loads of four words.
        chunks[index(first)] =
            Chunk(unsafe { [(*from).0[0], (*from).0[1], (*from).0[2], (*from).0[3]] });
    });
}

/// Stores this thread's share of a slice to `panel`.
///
/// # Safety
/// As for [`Panel::fill`].
#[inline(always)]
unsafe fn store_chunks<F: Factor>(panel: Panel, slice: &Region<F>, chunks: &Chunks) {
    panel.for_each_chunk(Team::block(), slice, |first, row, chunk, _| {
        // SAFETY: the caller's promise.
        unsafe {
            panel.pointer(row, chunk * CHUNK_BYTES).cast::<Chunk>().write(chunks[index(first)])
        }
    });
}

/// What is left of a factor from the depth `first` on.
#[inline(always)]
pub fn slice_of<F: Factor>(region: &Region<F>, is_depth_major: bool, first: u32) -> Region<F> {
    if is_depth_major { region.from(0, first) } else { region.from(first, 0) }
}

/// Supplies the slice `FIRST`, which is 0 or 1, and later ones at a fixed distance.
pub struct Feed<'a, F, const FIRST: usize> {
    successor: Option<Successor<F>>,
    is_depth_major: bool,
    panel: Panel,
    /// The factor from the current slice on.
    rest: Region<F>,
    /// Whether `chunks` has the current slice.
    pub is_loaded: bool,
    chunks: &'a mut Chunks,
}

impl<'a, F: Factor, const FIRST: usize> Feed<'a, F, FIRST> {
    #[inline(always)]
    pub fn new(
        source: &Source<F>,
        is_depth_major: bool,
        panel: Panel,
        chunks: &'a mut Chunks,
    ) -> Self {
        let (successor, rest) = (source.successor.filter(|_| !is_cuda()), source.region);
        let mut feed = Self { successor, is_depth_major, panel, rest, is_loaded: false, chunks };
        feed.rest = feed.skip(&rest, FIRST as u32);
        if let Some(successor) = successor {
            // SAFETY: the pipeline that owns it is still running.
            let slice = unsafe { &(*successor.prefetched).0[FIRST] };
            copy_chunks(panel, &slice.chunks, feed.chunks);
            feed.is_loaded = slice.of_this_step == feed.shape();
        } else {
            feed.load();
        }
        feed
    }

    /// What is left of `region` after so many slices.
    #[inline(always)]
    fn skip(&self, region: &Region<F>, slices: u32) -> Region<F> {
        let columns = self.panel.row_bytes / size_of::<F>() as u32;
        let depth = if self.is_depth_major { columns } else { self.panel.rows };
        slice_of(region, self.is_depth_major, slices * depth)
    }

    /// A number that tells apart the ways in which products may cut one tile into slices. It is never zero.
    #[inline(always)]
    fn shape(&self) -> u32 {
        u32::from(self.is_depth_major) << 31 | self.panel.rows << 16 | self.panel.row_bytes
    }

    /// Whether each chunk of the slice is aligned, and lies either in the matrix or outside it.
    #[inline(always)]
    fn lies_in_chunks(&self) -> bool {
        !is_cuda()
            & self.rest.has_aligned_rows(CHUNK_BYTES as usize)
            & (self.rest.inside[1] * size_of::<F>() as u32).is_multiple_of(CHUNK_BYTES)
    }

    /// Loads the current slice if it lies in chunks.
    #[inline(always)]
    fn load(&mut self) {
        self.is_loaded = self.lies_in_chunks();
        if !is_cuda() {
            let rows = if self.is_loaded { self.rest.inside[0] } else { 0 };
            // SAFETY: if there are any rows, they lie in chunks.
            unsafe { load_chunks(self.panel, &self.rest, rows, self.chunks) }
        }
    }

    /// Puts the current slice into the panel.
    ///
    /// # Safety
    /// As for [`Panel::fill`], and it must be loaded.
    #[inline(always)]
    pub unsafe fn store(&self) {
        // SAFETY: the caller's promise.
        unsafe { store_chunks(self.panel, &self.rest, self.chunks) }
    }

    /// Puts the current slice into the panel, straight from its matrix.
    ///
    /// # Safety
    /// As for [`Panel::fill`].
    #[inline(always)]
    pub unsafe fn fetch(&self) {
        // SAFETY: the caller's promise.
        unsafe {
            if self.lies_in_chunks() {
                let mut chunks = NO_CHUNKS;
                load_chunks(self.panel, &self.rest, self.rest.inside[0], &mut chunks);
                store_chunks(self.panel, &self.rest, &chunks);
            } else {
                self.panel
                    .fill(&self.rest, if is_cuda() { Unrolling::Whole } else { Unrolling::None });
            }
        }
    }

    /// Goes on by so many `slices`, or after its last one to the tile of the pipeline's next step.
    #[inline(always)]
    pub fn advance(&mut self, slices: u32, was_last: bool) {
        // Past the factor's depth, its region is empty.
        self.rest = self.skip(&self.rest, slices);
        if let Some(successor) = self.successor {
            let next = self.skip(&successor.region, FIRST as u32);
            self.rest = Region::choose(was_last, &next, &self.rest);
        }
        self.load();
    }

    /// Leaves what the last [`Self::advance`] has loaded to the pipeline's next step.
    #[inline(always)]
    pub fn finish(self) {
        if let Some(successor) = self.successor {
            // SAFETY: the pipeline that owns it is still running.
            let slice = unsafe { &mut (*successor.prefetched).0[FIRST] };
            copy_chunks(self.panel, self.chunks, &mut slice.chunks);
            (slice.of_this_step, slice.of_next_step) =
                (0, if self.is_loaded { self.shape() } else { 0 });
        }
    }
}
