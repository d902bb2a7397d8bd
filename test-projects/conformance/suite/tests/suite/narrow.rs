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

#[test]
fn a_float_stored_in_pieces_keeps_its_bits() -> Result<()> {
    let (device, kernels) = setup()?;
    let xs = [0.1, -7.25, 1e9, 12345.678];
    let mut results = device.zeros(xs.len())?;
    kernels.float_pieces(xs.len(), &device.upload(&xs)?, &mut results)?;
    for (x, found) in xs.into_iter().zip(results.to_vec()?) {
        let mut expected = [0; 14];
        write_float_pieces(x, &mut expected);
        assert_eq!(found, expected, "of {x}");
    }
    Ok(())
}
