use gpu::runtime::{Device, Result};

macro_rules! tests {
    ($($module:ident: $($case:ident),*;)*) => {$($(
        #[test]
        fn $case() -> Result<()> {
            let device = Device::best()?;
            let kernels = gpu::Cases::load(&device)?;
            for seed in 0..4 {
                let mut random = fastrand::Rng::with_seed(seed);
                let input: [u32; 64] = std::array::from_fn(|_| random.u32(..));
                let mut digests = device.zeros(256)?;
                kernels.$case(256, &device.upload(&input)?, &mut digests)?;
                for (thread, digest) in (0..).zip(digests.to_vec()?) {
                    assert_eq!(digest, ::cases::$module::$case(&input, thread), "thread {thread}, input {seed}");
                }
            }
            Ok(())
        }
    )*)*};
}

::cases::with_all_cases!(tests);
