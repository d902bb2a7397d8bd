use crate::{assert_refused, setup};
use gpu::runtime::{Backend, Device, Error, Result};
use probes::memory::churned;

#[test]
fn the_list_holds_this_device_and_ends_with_the_cpu() -> Result<()> {
    let (device, all) = (Device::best()?, Device::list());
    let own = device.properties();
    assert!(all.contains(own) && all.last().unwrap().backend == Backend::Cpu, "{all:#?}");
    assert_eq!(Device::open(own)?.name(), own.name);
    assert!(own.max_threads >= 128 && own.max_shared_bytes >= 16 << 10, "{own:?}");
    assert!(own.subgroup_size.is_power_of_two() && own.max_image_side[1] >= 4096, "{own:?}");
    assert_eq!(own.memory_bytes.is_some_and(|bytes| bytes > 1 << 20), own.backend != Backend::Cpu);
    let mut absent = own.clone();
    absent.index = 99;
    assert_refused(Device::open(&absent), "it has no device 99");
    Ok(())
}

#[test]
fn views_pass_parts_of_one_buffer() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut buffer = device.upload(&[1, 2, 3, 10, 20, 30, 7])?;
    let (first, mut rest) = buffer.split_at_mut(3);
    kernels.add(2, &first.slice(1..), &mut rest.slice_mut(..=1))?;
    assert_eq!(rest.slice(1..3).to_vec()?, [23, 30]);
    rest.slice_mut(3..).write(&[8])?;
    assert!(rest.slice(4..).to_vec()?.is_empty());
    let mut values = [0; 7];
    buffer.read(&mut values)?;
    assert_eq!(values, [1, 2, 3, 12, 23, 30, 8]);
    Ok(())
}

#[test]
#[should_panic(expected = "out of range for slice of length 3")]
fn a_view_past_the_end_panics() {
    Device::best().unwrap().zeros::<u32>(3).unwrap().slice(2..4);
}

#[test]
fn fills_and_copies_touch_only_their_range() -> Result<()> {
    fn check<T: bytemuck::Pod + PartialEq + std::fmt::Debug>(
        device: &Device,
        value: T,
    ) -> Result<()> {
        for range in [0..0, 0..1000, 1..998, 3..4] {
            let (mut filled, mut copied) = (device.zeros(1000)?, device.zeros(1000)?);
            filled.slice_mut(range.clone()).fill(value)?;
            copied.slice_mut(range.clone()).copy_from(&filled.slice(range.clone()))?;
            let mut expected = vec![T::zeroed(); 1000];
            expected[range].fill(value);
            assert_eq!((&filled.to_vec()?, &copied.to_vec()?), (&expected, &expected));
        }
        Ok(())
    }
    let device = Device::best()?;
    check(&device, 7u8)?;
    check(&device, 0x0102u16)?;
    check(&device, -1.5f32)?;
    check(&device, [1u8, 2, 3])?;
    check(&device, [1u32, 1, 2])?;
    check(&device, u64::MAX)?;
    let (mut own, foreign) = (device.zeros::<u8>(2)?, Device::best()?.zeros(2)?);
    assert_refused(own.copy_from(&device.zeros(3)?), "between 2 elements and 3");
    assert_refused(own.copy_from(&foreign), "belongs to another device");
    assert_refused(own.write(&[1]), "between 2 elements and 1");
    Ok(())
}

#[test]
fn the_host_and_kernels_share_pinned_and_unified_memory() -> Result<()> {
    let (device, kernels) = setup()?;
    let (mut pinned, mut unified) = (device.pinned::<u32>(1000)?, device.unified::<u32>(1000)?);
    assert_eq!((pinned.host()?, unified.host()?), (&[0; 1000][..], &[0; 1000][..]));
    pinned.host_mut()?.fill(5);
    unified.host_mut()?[999] = 1;
    kernels.add(1000, &pinned, &mut unified)?;
    // This must wait for the kernel that reads it.
    pinned.host_mut()?.fill(100);
    kernels.add(1000, &unified, &mut pinned)?;
    assert_eq!((&unified.host()?[998..], &pinned.host()?[998..]), (&[5, 6][..], &[105, 106][..]));

    kernels.scale(64, 2, &mut unified.slice_mut(..63))?;
    assert_refused(unified.host(), "index out of bounds");
    Ok(())
}

#[test]
fn a_buffer_may_be_dropped_while_a_launch_uses_it() -> Result<()> {
    let (device, kernels) = setup()?;
    let (stream, mut total) = (device.new_stream()?, device.zeros(512)?);
    for round in 0..8 {
        let (mut states, launch) =
            (device.upload(&[round; 512])?, gpu::runtime::Launch::threads(512).stream(&stream));
        kernels.churn(launch, 5000, &mut states)?;
        stream.copy(&states.slice(..1), &mut total.slice_mut(round as usize..=round as usize))?;
    }
    assert_eq!(
        total.slice(..8).to_vec()?,
        Vec::from_iter((0..8).map(|round| churned(round, 5000)))
    );
    Ok(())
}

#[test]
fn running_out_of_memory_is_an_error_that_the_device_survives() -> Result<()> {
    let device = Device::best()?;
    for error in [device.zeros::<u8>(1 << 50).err(), device.pinned::<u64>(usize::MAX).err()] {
        assert!(matches!(error, Some(Error::OutOfMemory { .. })), "{error:?}");
    }
    assert_eq!(device.upload(&[1u8])?.to_vec()?, [1]);
    Ok(())
}
