//! Reductions, failures, tuning, and what the host checks.

use crate::{assert_refused, product, setup, small_halves};
use fastrand::Rng;
use gpu::runtime::{Backend, Error, Result};
use products::operations::LOOKUP_LINE;

#[test]
fn rows_are_reduced_in_one_order_everywhere() -> Result<()> {
    let ((device, kernels), mut random) = (setup()?, Rng::with_seed(1));
    let (rows, columns) = (171, 41);
    let [values, bias] = [rows * columns, columns]
        .map(|count| Vec::from_iter((0..count).map(|_| random.f32() - 0.5)));
    let (inputs, mut sums, mut peaks) = (
        [device.upload(&values)?, device.upload(&bias)?],
        device.zeros(rows)?,
        device.zeros(rows)?,
    );
    let input = gpu::Biased {
        values: inputs[0].matrix(rows, columns)?,
        bias: inputs[1].matrix(1, columns)?,
    };
    kernels.summarize(input, sums.matrix_mut(rows, 1)?, peaks.matrix_mut(rows, 1)?)?;
    for ((row, sum), peak) in values.chunks(columns).zip(sums.to_vec()?).zip(peaks.to_vec()?) {
        let biased = |column: usize| row.get(column).map_or(0.0, |value| value + bias[column]);
        let folded = |column| biased(column) + biased(column + 16) + biased(column + 32);
        let quad =
            |first| (folded(first) + folded(first + 1)) + (folded(first + 8) + folded(first + 9));
        assert_eq!(sum, (quad(0) + quad(2)) + (quad(4) + quad(6)));
        assert_eq!(
            Some(peak.into()),
            (0..columns).rev().max_by(|&a, &b| biased(a).total_cmp(&biased(b)))
        );
    }
    let unequal = kernels.summarize(input, sums.matrix_mut(rows, 1)?, peaks.matrix_mut(80, 1)?);
    assert_refused(unequal, "`sums` has [1, 3, 1] and `peaks` has [1, 1, 1]");
    Ok(())
}

#[test]
fn rows_and_columns_meet_their_elements_where_warps_share_rows() -> Result<()> {
    let ((device, kernels), mut random) = (setup()?, Rng::with_seed(5));
    let [m, n, k] = [40, 230, 64];
    let [a, b] = [m * k, k * n].map(|count| Vec::from_iter((0..count).map(|_| random.i8(..))));
    let [scales, biases] =
        [m, n].map(|count| Vec::from_iter((0..count).map(|_| random.i32(-99..99))));
    let (mut c, mut used_scales, mut used_biases) =
        (device.zeros(m * n)?, device.zeros(m * 2)?, device.zeros(2 * n)?);
    kernels.dequantize(
        device.upload(&a)?.matrix(m, k)?,
        device.upload(&b)?.matrix(k, n)?,
        device.upload(&scales)?.matrix(m, 1)?,
        device.upload(&biases)?.matrix(1, n)?,
        c.matrix_mut(m, n)?,
        used_scales.matrix_mut(m, 2)?,
        used_biases.matrix_mut(2, n)?,
    )?;
    let expected = (0..m * n).map(|index| {
        let (row, column) = (index / n, index % n);
        let sum: i32 =
            (0..k).map(|j| i32::from(a[row * k + j]) * i32::from(b[j * n + column])).sum();
        sum * scales[row] + biases[column] + (row % 32 * 128 + column % 128) as i32
    });
    assert!(c.to_vec()?.into_iter().eq(expected));
    assert!(used_scales.to_vec()?.into_iter().eq(scales.iter().flat_map(|&scale| [scale; 2])));
    assert_eq!(used_biases.to_vec()?, biases.repeat(2));
    Ok(())
}

#[test]
fn a_panic_in_one_elements_closure_has_its_line_and_ends_the_block() -> Result<()> {
    let ((device, kernels), mut random) = (setup()?, Rng::with_seed(2));
    let (table, b) = (small_halves(100, &mut random), small_halves(48 * 16, &mut random));
    let mut indices = Vec::from_iter((0..128 * 48).map(|_| random.u32(..100)));
    let (halves, steps) = ([device.upload(&table)?, device.upload(&b)?], device.upload(&[3])?);
    let run = |indices: &[u32], batches| {
        let (indices, mut c) = (device.upload(indices)?, device.zeros(batches * 128 * 16)?);
        kernels.look_up_and_multiply(
            &halves[0],
            &steps,
            indices.matrix(128, 48)?,
            halves[1].matrix(48, 16)?,
            c.matrices_mut(batches, 128, 16)?,
        )?;
        c.to_vec()
    };
    let expected =
        product(&Vec::from_iter(indices.iter().map(|&index| table[index as usize])), &b, 16);
    assert_eq!(run(&indices, 1)?, expected);
    assert_refused(run(&indices, 2), "there is no matrix 1 in a batch of 1");

    let right = std::mem::replace(&mut indices[77 * 48 + 21], 100);
    let Err(Error::Panic(panic)) = run(&indices, 1) else { panic!("it must panic") };
    assert_eq!(panic.message(), "index out of bounds: the len is 100 but the index is 100");
    assert_eq!((panic.line(), panic.thread()), (Some(LOOKUP_LINE), [1, 0, 0]));
    indices[77 * 48 + 21] = right;
    assert_eq!(run(&indices, 1)?, expected);
    Ok(())
}

#[test]
fn tuning_leaves_the_output_alone_and_keeps_its_choice() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut c = device.upload(&[1000; 200 * 20])?;
    kernels.add_height(c.matrix_mut(200, 20)?)?;
    let height = c.to_vec()?[0] - 1000;
    assert!([16, 128].contains(&height) && c.to_vec()? == [1000 + height; 200 * 20]);
    let graph = device.record(|stream| kernels.on(stream).add_height(c.matrix_mut(200, 20)?))?;
    graph.run()?;
    kernels
        .on(&device.new_stream()?)
        .add_height(c.matrix_mut(20, 200)?.t().part(..199, ..).t().t())?;
    let found = c.to_vec()?;
    assert_eq!(found[199], 1000 + 2 * height);
    assert!([16, 128].contains(&(found[0] - found[199])));
    Ok(())
}

#[test]
fn the_host_checks_each_matrix_against_its_buffer() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut values = device.upload(&Vec::from_iter(0..24))?;
    assert_refused(
        values.matrix(5, 5),
        "a matrix of 5 × 5 with the strides [5, 1] would take 25 elements, but the buffer has 24",
    );
    assert_refused(values.strided([2, 2, 2], [usize::MAX; 3]), "but the buffer has 24");
    assert_refused(values.strided([1, 1 << 32, 1], [0; 3]), "below 2^32");
    for strides in [[12, 2, 1], [0, 3, 1], [6, 1, 1]] {
        assert_refused(values.strided_mut([2, 2, 3], strides), "may share an element");
    }
    assert_eq!(values.strided_mut([2, 2, 3], [3, 6, 1])?.t().sizes(), [2, 3, 2]);

    let mut diagonal = device.zeros(4)?;
    kernels.diagonal(4, values.matrix(4, 6)?.t().part(2.., 1..), &mut diagonal)?;
    assert_eq!(diagonal.to_vec()?, [9, 16, 23, 0]);
    kernels.diagonal(4, values.strided([1, 9, 9], [0, 0, 2])?, &mut diagonal)?;
    assert_eq!(diagonal.to_vec()?, [0, 2, 4, 6]);
    Ok(())
}

#[test]
fn the_default_targets_have_modules_for_all_matrix_hardware() -> Result<()> {
    let modules = [
        (
            include_str!("../../../gpu/modules/products.narrow_f16.sm_90a.ptx"),
            "wgmma.mma_async.sync.aligned.m64n32k16",
        ),
        (
            include_str!("../../../gpu/modules/products.narrow_f16.sm_80.ptx"),
            "mma.sync.aligned.m16n8k16",
        ),
        (
            include_str!("../../../gpu/modules/products.short_i8.sm_80.ptx"),
            "mma.sync.aligned.m16n8k32",
        ),
    ];
    for (ptx, instruction) in modules {
        assert!(
            ptx.contains(instruction) && ptx.contains("cp.async") && !ptx.contains(".local"),
            "{ptx}"
        );
    }
    let manifest = include_str!("../../../gpu/modules/products.json");
    assert!(
        manifest.contains("narrow_f16.matrices.vulkan") && !manifest.contains("exact_f32.sm_80")
    );
    // Otherwise these tests would not reach cooperative matrices.
    let device = setup()?.0;
    if device.backend() == Backend::Vulkan && device.name().contains("llvmpipe") {
        let hardware = device.properties().matrix_hardware;
        assert!(hardware.f16 && hardware.i8, "{hardware:?}");
    }
    Ok(())
}
