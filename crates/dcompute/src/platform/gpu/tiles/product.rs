//! Chooses how to multiply two tiles.

use super::elements::Elements;
use super::panel::{Panel, fence_proxies};
use super::{cooperative, has_tensor_cores, has_wgmma, intrinsics, mma_sync, scalar, ways, wgmma};
use crate::tiles::staged::{Form, Parts, Source};
use crate::tiles::{Factor, Operand};
use dcompute_abi::tiles::Format;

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

    #[inline(always)]
    pub const fn panels([left, right]: [*mut u8; 2], depth: u32) -> [Panel; 2] {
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
            None => product.in_slices::<false>(|panels, depth| {
                mma_sync::multiply(sums, &product, panels, depth, false)
            }),
        }
    } else if const { !matches!(F::FORMAT, Format::F32) }
        && has_whole_steps
        && intrinsics::tile_uses_matrices()
    {
        let multiply = |panels, depth| cooperative::multiply(sums, &product, panels, depth);
        if const { (K as u32).is_multiple_of(2 * Product::<F, A, B, R, C, K>::SLICE) } {
            product.in_slices::<true>(multiply);
        } else {
            product.in_slices::<false>(multiply);
        }
    } else {
        scalar::multiply(sums, &product);
    }
}
