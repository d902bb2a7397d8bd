//! Chooses how to multiply two tiles.

use super::elements::{Elements, for_each_place};
use super::feed::Feed;
use super::panel::{Panel, commit_copies, fence_proxies, finish_copies};
use super::{
    barrier, cooperative, has_tensor_cores, has_wgmma, intrinsics, mma_sync, scalar, ways, wgmma,
};
use crate::tiles::staged::{Form, Parts, Source};
use crate::tiles::{Factor, Operand, region::Region};
use dcompute_abi::tiles::{Format, STAGE_ALIGN};

/// The depth of one instruction of the tensor cores.
pub const STEP_BYTES: u32 = 32;

/// The two factors of one product, as a type.
pub struct Product<'a, F, A, B, const R: usize, const C: usize, const K: usize> {
    pub left: Parts<'a, F, R, K>,
    pub right: Parts<'a, F, K, C>,
    types: core::marker::PhantomData<(A, B)>,
}

impl<
    F: Factor,
    A: Operand<F, R, K>,
    B: Operand<F, K, C>,
    const R: usize,
    const C: usize,
    const K: usize,
> Product<'_, F, A, B, R, C, K>
{
    /// For the left and the right factor, whether the depth runs along the rows as they are stored.
    pub const IS_DEPTH_MAJOR: [bool; 2] =
        [!matches!(A::FORM, Form::Transposed), matches!(B::FORM, Form::Transposed)];
    pub const IS_LEFT_IN_REGISTERS: bool = matches!(A::FORM, Form::Tile);
    pub const DEPTH_BYTES: u32 = (K * size_of::<F>()) as u32;

    /// `wgmma` transposes only 16-bit elements. It would truncate an `f32`, which `mma.sync` gets rounded.
    const SUITS_WGMMA: bool = R % 64 == 0
        && Self::DEPTH_BYTES % STEP_BYTES == 0
        && match F::FORMAT {
            Format::F16 | Format::Bf16 => true,
            Format::I8 => matches!((A::FORM, B::FORM), (Form::Staged, Form::Transposed)),
            Format::F32 => false,
        };

    /// The depth of a slice. Two panels of it take under 32 KiB.
    const SLICE: u32 = {
        let steps = if Self::DEPTH_BYTES % (2 * STEP_BYTES) == 0 && R + C <= 384 { 2 } else { 1 };
        steps * STEP_BYTES / size_of::<F>() as u32
    };

    /// The room for the left and the right panel of a slice.
    const SLICE_BYTES: [usize; 2] = {
        let [left, right] = Self::panels([core::ptr::null_mut(); 2], Self::SLICE);
        [
            ((left.rows * left.pitch()) as usize).next_multiple_of(STAGE_ALIGN),
            (right.rows * right.pitch()) as usize,
        ]
    };

    #[inline(always)]
    const fn panels([left, right]: [*mut u8; 2], depth: u32) -> [Panel; 2] {
        [
            Panel::new::<F>(left, R as u32, depth, Self::IS_DEPTH_MAJOR[0]),
            Panel::new::<F>(right, C as u32, depth, Self::IS_DEPTH_MAJOR[1]),
        ]
    }

    /// The panels of both whole factors, if tensor cores can take them where they are. A left factor that they take
    /// from registers has a panel that means nothing.
    #[inline(always)]
    fn staged_panels(&self) -> Option<[Panel; 2]> {
        let left = match self.left {
            Parts::InRegisters(_) => {
                const { size_of::<F>() == 2 }.then_some(core::ptr::null_mut())?
            }
            Parts::InMemory(source) => source.copy?.pointer,
        };
        let Parts::InMemory(right) = self.right else { return None };
        Some(Self::panels([left, right.copy?.pointer], K as u32))
    }

    /// Whether TMA will overwrite the copy of either factor.
    #[inline(always)]
    fn is_filled_by_tma(&self) -> bool {
        let is_filled = |source: &Source<F>| source.copy.is_some_and(|copy| copy.is_filled_by_tma);
        matches!(self.left, Parts::InMemory(source) if is_filled(source))
            | matches!(self.right, Parts::InMemory(source) if is_filled(source))
    }

    /// Brings both factors to the scratch memory a slice of their depth at a time, and calls `multiply` with each.
    #[inline(always)]
    fn in_slices(&self, mut multiply: impl FnMut([Panel; 2], u32)) {
        let scratch =
            intrinsics::tile_scratch(const { Self::SLICE_BYTES[0] + Self::SLICE_BYTES[1] });
        let panels =
            Self::panels([scratch, scratch.wrapping_add(Self::SLICE_BYTES[0])], Self::SLICE);
        let feed = |index: usize, source: &Source<F>, side: usize| {
            Feed::new(
                source.region,
                Self::IS_DEPTH_MAJOR[index],
                panels[index],
                side as u32,
                K as u32,
            )
        };
        let Parts::InMemory(right) = self.right else { return };
        // A left factor in registers has no feed, and that one is never used.
        let left = if let Parts::InMemory(left) = self.left { left } else { right };
        let (mut left, mut right, mut first) = (feed(0, left, R), feed(1, right, C), 0);
        // SAFETY: callers name only slices of the depth.
        let prepare = |left: &mut Feed<F>, right: &mut Feed<F>, first| unsafe {
            if const { !Self::IS_LEFT_IN_REGISTERS } {
                left.prepare(first);
            }
            right.prepare(first);
        };
        prepare(&mut left, &mut right, 0);
        while first < K as u32 {
            barrier();
            // SAFETY: all threads have finished with what the scratch memory held.
            unsafe {
                if const { !Self::IS_LEFT_IN_REGISTERS } {
                    left.fill(first);
                } else if let Parts::InRegisters(tile) = self.left {
                    for_each_place::<R, K>(|at| {
                        if at.column.wrapping_sub(first) < Self::SLICE {
                            panels[0]
                                .pointer(at.row, (at.column - first) * size_of::<F>() as u32)
                                .cast::<F>()
                                .write(tile.at(at));
                        }
                    })
                }
                right.fill(first);
            }
            commit_copies();
            finish_copies(0);
            first += Self::SLICE;
            if first < K as u32 {
                prepare(&mut left, &mut right, first);
            }
            multiply(panels, Self::SLICE);
        }
    }
}

/// What is left of a factor from the depth `first` on.
#[inline(always)]
pub fn slice_of<F: Factor>(region: &Region<F>, is_depth_major: bool, first: u32) -> Region<F> {
    if is_depth_major { region.from(0, first) } else { region.from(first, 0) }
}

#[inline]
pub fn add_product<
    F: Factor,
    A: Operand<F, R, K>,
    B: Operand<F, K, C>,
    const R: usize,
    const C: usize,
    const K: usize,
>(
    sums: &mut Elements<F::Sum, R, C>,
    a: &A,
    b: &B,
) {
    intrinsics::tile_product(
        const { F::FORMAT },
        const { R as u32 },
        const { C as u32 },
        const { Product::<F, A, B, R, C, K>::SUITS_WGMMA },
    );
    if const { Product::<F, A, B, R, C, K>::IS_LEFT_IN_REGISTERS } {
        // A warp multiplies the rows that it holds.
        intrinsics::divide_ways(1);
    }
    let product = Product::<F, A, B, R, C, K> {
        left: a.parts(),
        right: b.parts(),
        types: core::marker::PhantomData,
    };
    let has_whole_steps = const { Product::<F, A, B, R, C, K>::DEPTH_BYTES % STEP_BYTES == 0 };
    if has_whole_steps && has_tensor_cores::<F>() {
        match product.staged_panels() {
            Some(panels)
                if const { Product::<F, A, B, R, C, K>::SUITS_WGMMA }
                    && has_wgmma()
                    && ways() == 1 =>
            {
                wgmma::multiply(sums, &product, panels)
            }
            Some(panels) => {
                let takes_registers = Product::<F, A, B, R, C, K>::IS_LEFT_IN_REGISTERS;
                mma_sync::multiply(sums, &product, panels, K as u32, takes_registers);
                if product.is_filled_by_tma() {
                    fence_proxies();
                }
            }
            None => product.in_slices(|panels, depth| {
                mma_sync::multiply(sums, &product, panels, depth, false)
            }),
        }
    } else if const { !matches!(F::FORMAT, Format::F32) }
        && has_whole_steps
        && intrinsics::tile_uses_matrices()
    {
        product.in_slices(|panels, depth| cooperative::multiply(sums, &product, panels, depth));
    } else {
        scalar::multiply(sums, &product);
    }
}
