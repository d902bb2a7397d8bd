//! Structs and options as parameters, and instances of another crate's kernel.
#![forbid(unsafe_code)]

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use dcompute::{instantiate, prelude::*};

/// A sparse matrix, stored by rows.
#[derive(Clone, Copy, Argument)]
pub struct Sparse<'a> {
    pub starts: &'a [u32],
    pub columns: &'a [u32],
    pub values: &'a [f32],
}

#[derive(Argument)]
pub struct Layer<'a, 'b> {
    pub weights: Sparse<'a>,
    /// One for each row.
    pub bias: Option<&'b [f32]>,
    pub gain: f32,
}

#[kernel]
pub fn apply(layer: Layer, x: &[f32], #[item] y: &mut f32) {
    let (Sparse { starts, columns, values }, row) = (layer.weights, global_index());
    let entries = starts[row] as usize..starts[row + 1] as usize;
    let sum: f32 = entries.map(|entry| values[entry] * x[columns[entry] as usize]).sum();
    *y = layer.gain * sum + layer.bias.map_or(0.0, |bias| bias[row]);
}

#[derive(Argument)]
pub struct Canvas<'a>(pub Global<'a, u32>, pub usize, pub Shared<'a, u32>);

#[kernel(block = [8, 4])]
pub fn number_blocks(canvas: Canvas, count: Option<&[AtomicU32]>, offset: Option<Constant<u32>>) {
    let Canvas(pixels, width, scratch) = canvas;
    scratch.store(local_index(), block_index() as u32 + offset.map_or(0, |offset| offset[0]));
    pixels.store(global_id().y * width + global_id().x, scratch.load(local_index()));
    if let Some(count) = count {
        count[0].fetch_add(1, Relaxed);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Metres(pub u16);

impl core::ops::Add for Metres {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

instantiate!(add_metres_twice = toolbox::accumulate::<Metres, 2>);
instantiate!(add_floats = toolbox::accumulate::<f32, 1>);
