use crate::setup;
use gpu::runtime::{Backend, Launch, Result};

#[test]
fn large_locals_work_unless_a_block_of_them_would_overflow_an_opencl_drivers_stack() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut out = device.zeros(256)?;
    let mut run = |threads| {
        kernels.large_locals(Launch::threads(threads).block(threads), 1, &mut out)?;
        out.slice(..3).to_vec()
    };
    assert_eq!(run(16)?, [1, 2, 1]);
    match run(256) {
        Err(error) if device.backend() == Backend::OpenCl => {
            assert!(error.to_string().contains("256 threads has 40000 bytes of locals"), "{error}")
        }
        found => assert_eq!(found?, [1, 2, 1]),
    }
    Ok(())
}

/// Together the threads have more locals than one dispatch on Vulkan may.
#[test]
fn each_thread_of_a_large_launch_has_its_own_large_locals() -> Result<()> {
    let (device, kernels) = setup()?;
    let places = [0, 1, 2999, 7777, 15_999];
    for [x, y, z] in [[32, 32, 16], [4096, 4, 2], [4, 8192, 2]] {
        let mut out = device.zeros(x * y * z)?;
        kernels.own_locals([x, y, z], &device.upload(&places)?, &mut out)?;
        for (number, found) in (0u64..).zip(out.to_vec()?) {
            let expected = places.map(|place| (number << 32) + place as u64 + number % 256);
            assert_eq!(found, expected.iter().sum::<u64>(), "thread {number} of {:?}", [x, y, z]);
        }
    }
    Ok(())
}
