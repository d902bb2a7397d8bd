use crate::setup;
use gpu::runtime::Result;

#[test]
fn kernels_with_different_sets_of_tables_each_find_theirs() -> Result<()> {
    let (device, kernels) = setup()?;
    let indices = || device.upload(&[0, 1, 2, 499]);
    let (mut one, mut two, mut rows) = (indices()?, indices()?, indices()?);
    kernels.one_table(4, &mut one)?;
    kernels.two_tables_and_own_constants(4, &mut two)?;
    kernels.table_of_pointers(4, &mut rows)?;
    assert_eq!(one.to_vec()?, [0, 3, 6, 1497]);
    assert_eq!(two.to_vec()?, [1, 20, 22, 5010]);
    assert_eq!(rows.to_vec()?, [1506, 30, 14, 30]);
    Ok(())
}

#[test]
fn a_static_has_one_address_and_an_equal_static_has_another() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut verdicts = device.zeros(1)?;
    kernels.table_addresses(1, 1, &mut verdicts)?;
    assert_eq!(verdicts.to_vec()?, [[1, 1, 0]]);
    Ok(())
}

#[test]
fn constant_bytes_are_copied_in_pairs() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut output = device.zeros(1)?;
    kernels.copy_byte_pair(1, &mut output)?;
    assert_eq!(output.to_vec()?, [[3, 4, 3, 4, 5]]);
    Ok(())
}
