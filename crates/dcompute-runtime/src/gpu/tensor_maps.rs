//! Describes a launch's matrices to TMA, the copy engine of `sm_90`. A kernel's threads copy any matrix without a map.

use super::{Call, GpuDriver};
use crate::engine::bytes_of;
use crate::kernel::Input;
use dcompute_abi::tiles::{MatrixLayout, TensorMap};
use std::mem::offset_of;

/// What a [`TensorMap`] holds, in bytes.
#[derive(Debug, PartialEq)]
pub struct Geometry {
    pub address: u64,
    /// The length of a row, the rows, and the matrices.
    pub sizes: [u64; 3],
    /// From one row to the next, and from one matrix to the next.
    pub strides: [u64; 2],
}

impl Geometry {
    /// None if TMA cannot read such matrices. They must fit their buffer.
    fn of(address: u64, layout: MatrixLayout, element_bytes: usize) -> Option<Self> {
        let [batches, rows, columns] = layout.sizes.map(u64::from);
        let [batch_stride, row_stride, step] =
            layout.strides.map(|stride| stride.saturating_mul(element_bytes as u64));
        let row_bytes = columns.saturating_mul(element_bytes as u64);
        let sizes = [row_bytes, rows, if batch_stride == 0 { batches.min(1) } else { batches }];
        sizes.iter().all(|size| (1..=TensorMap::LONGEST.into()).contains(size)).then_some(())?;
        // An axis of one position has no stride, but the driver wants a valid one.
        let row_stride = if rows > 1 { row_stride } else { row_bytes.next_multiple_of(16) };
        let strides =
            [row_stride, if sizes[2] > 1 { batch_stride } else { row_stride.saturating_mul(rows) }];
        let is_valid = |&stride: &u64| stride % 16 == 0 && (row_bytes..1 << 40).contains(&stride);
        (step == element_bytes as u64 && address.is_multiple_of(16) && strides.iter().all(is_valid))
            .then_some(Self { address, sizes, strides })
    }
}

/// Writes the maps that the module of `call` takes, and gives each layout the number of its map.
pub fn add(call: &mut Call, inputs: &[Input], driver: &dyn GpuDriver) {
    let own = call.code.own.as_ref().expect("only our kernels have inputs");
    for (slot, &(index, element_bytes)) in own.tensor_maps.iter().enumerate() {
        let [Input::Value(layout), Input::Buffer { address, .. }, ..] = inputs[index..] else {
            unreachable!("a matrix is a layout and a buffer")
        };
        // SAFETY: the manifest says that this parameter is a layout.
        let layout = unsafe { layout.as_ptr().cast::<MatrixLayout>().read_unaligned() };
        let geometry = Geometry::of(address, layout, element_bytes);
        let Some(map) = geometry.and_then(|it| driver.encode_tensor_map(&it)) else { continue };
        let maps = own.layout.offsets[inputs.len()];
        super::call::put(&mut call.parameters, maps + slot * size_of_val(&map), bytes_of(&[map]));
        let number = own.layout.offsets[index] + offset_of!(MatrixLayout, tensor_map);
        super::call::put(&mut call.parameters, number, bytes_of(&[slot as u32 + 1]));
    }
}

#[test]
fn only_matrices_with_aligned_rows_of_their_own_get_a_map() {
    let of = |address, sizes, strides| {
        Geometry::of(address, MatrixLayout { strides, sizes, tensor_map: 0 }, 2)
            .map(|it| (it.sizes, it.strides))
    };
    assert_eq!(of(32, [1, 5, 77], [0, 80, 1]), Some(([154, 5, 1], [160, 800])));
    // The heads of a row lie side by side.
    assert_eq!(of(32, [12, 10, 64], [64, 768, 1]), Some(([128, 10, 12], [1536, 128])));
    // One row serves the whole batch.
    assert_eq!(of(32, [9, 1, 3], [0, 0, 1]), Some(([6, 1, 1], [16, 16])));
    let refused = [
        of(8, [1, 5, 64], [0, 64, 1]),
        of(32, [1, 5, 77], [0, 77, 1]),
        of(32, [2, 5, 64], [324, 64, 1]),
        of(32, [1, 5, 64], [0, 128, 2]),
        of(32, [1, 5, 64], [0, 0, 1]),
        of(32, [1, 5, 64], [0, 8, 1]),
        of(32, [0, 5, 64], [0, 64, 1]),
        of(32, [1, 5, 0], [0, 64, 1]),
        of(32, [1, 1 << 30, 8], [0, 8, 1]),
    ];
    assert_eq!(refused, [None; 9]);
}
