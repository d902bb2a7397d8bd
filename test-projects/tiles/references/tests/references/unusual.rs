//! Uses of tiles that the compiler cannot keep in registers or in shared memory.

use crate::{assert_refused, product, setup, small_halves};
use gpu::runtime::{Matrix, MatrixMut, Result};
use products::f16;

fn check(
    depth: usize,
    launch: impl Fn(&gpu::Products, Matrix<f16>, Matrix<f16>, MatrixMut<f32>) -> Result<()>,
) -> Result<()> {
    let ((device, kernels), mut random) = (setup()?, fastrand::Rng::with_seed(3));
    let (a, b) = (small_halves(130 * depth, &mut random), small_halves(depth * 24, &mut random));
    let (left, right, mut c) = (device.upload(&a)?, device.upload(&b)?, device.zeros(130 * 24)?);
    launch(&kernels, left.matrix(130, depth)?, right.matrix(depth, 24)?, c.matrix_mut(130, 24)?)?;
    assert!(c.to_vec()? == product(&a, &b, 24));
    Ok(())
}

#[test]
fn tiles_that_one_place_has_staged_stay_apart() -> Result<()> {
    check(64, |kernels, a, b, c| kernels.collected(a, b, 4, c))
}

#[test]
fn a_pipeline_runs_inside_another() -> Result<()> {
    check(200, |kernels, a, b, c| kernels.nested(a, b, c))
}

#[test]
fn a_recursion_keeps_each_levels_tiles() -> Result<()> {
    check(32, |kernels, a, b, c| kernels.recursive(a, b, c))
}

#[test]
fn closures_may_share_a_subroutine_but_then_get_no_cooperative_matrices() -> Result<()> {
    assert!(
        !include_str!("../../../gpu/modules/products.json").contains("shared_subroutine.matrices")
    );
    check(100, |kernels, a, b, c| kernels.shared_subroutine(a, b, c))
}

#[test]
fn a_reduction_may_panic_between_products() -> Result<()> {
    let run = |limit| check(100, |kernels, a, b, c| kernels.checked_rows(a, b, limit, c));
    assert_refused(run(300.0), "two sums are too large");
    run(f32::MAX)
}

#[test]
fn a_single_row_is_reduced_and_stored() -> Result<()> {
    let (device, kernels) = setup()?;
    let (values, mut out) =
        (device.upload(&Vec::from_iter((0..40).map(|bit| 1 << bit)))?, device.zeros(100)?);
    kernels.single_row(values.matrix(1, 40)?, out.matrix_mut(1, 100)?)?;
    assert!(out.to_vec()?.into_iter().eq((0..100).map(|column| column + u64::from(u32::MAX))));
    Ok(())
}

#[test]
fn products_of_two_heights_share_a_stage() -> Result<()> {
    let ((device, kernels), mut random) = (setup()?, fastrand::Rng::with_seed(6));
    let (a, b) = (small_halves(128 * 400, &mut random), small_halves(400 * 24, &mut random));
    let (left, right) = (device.upload(&a)?, device.upload(&b)?);
    let (mut c, mut tops) = (device.zeros(128 * 24)?, device.zeros(32 * 24)?);
    let outputs = (c.matrix_mut(128, 24)?, tops.matrix_mut(32, 24)?);
    kernels.two_heights(left.matrix(128, 400)?, right.matrix(400, 24)?, outputs.0, outputs.1)?;
    let expected = product(&a, &b, 24);
    assert!(c.to_vec()? == expected);
    assert!(tops.to_vec()? == [&expected[..16 * 24], &expected[64 * 24..80 * 24]].concat());
    Ok(())
}
