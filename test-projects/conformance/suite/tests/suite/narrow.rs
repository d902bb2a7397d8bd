use crate::setup;
use gpu::runtime::Result;
use situations::narrow::*;

macro_rules! tests {
    ($($kernel:ident, $function:ident: $int:ty;)*) => {$(
        #[test]
        fn $kernel() -> Result<()> {
            let (device, kernels) = setup()?;
            let edges = [0, 1, 2, 77, !0, <$int>::MIN, <$int>::MAX, 0xcf98u16 as $int];
            let (xs, ys): (Vec<_>, Vec<_>) = edges.iter().flat_map(|&x| edges.map(|y| (x, y))).unzip();
            let mut results = device.zeros(xs.len())?;
            kernels.$kernel(xs.len(), &device.upload(&xs)?, &device.upload(&ys)?, &mut results)?;
            for ((x, y), found) in xs.into_iter().zip(ys).zip(results.to_vec()?) {
                assert_eq!(found, $function(x, y), "of {x} and {y}");
            }
            Ok(())
        }
    )*};
}

tests! {
    narrow_u8, of_u8: u8;
    narrow_i8, of_i8: i8;
    narrow_u16, of_u16: u16;
    narrow_i16, of_i16: i16;
}
