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

macro_rules! sweeps {
    ($($test:ident: $kernel:ident, $function:ident: $int:ty;)*) => {$(
        #[test]
        fn $test() -> Result<()> {
            let (device, kernels) = setup()?;
            let edges = [<$int>::MIN, <$int>::MIN + 1, -128, -2, -1, 0, 1, 3, 127, <$int>::MAX];
            let every = (<$int>::MIN..=<$int>::MAX).map(|a| [a, a.wrapping_mul(77).rotate_left(3)]);
            let of_edges = edges.into_iter().flat_map(|a| edges.map(|b| [a, b]));
            let pairs = Vec::from_iter(of_edges.chain(every));
            let mut results = device.zeros(pairs.len())?;
            kernels.$kernel(pairs.len(), &device.upload(&pairs)?, &mut results)?;
            // The first wrong result of each operation and use.
            let mut wrong = std::collections::BTreeMap::new();
            for (pair, found) in pairs.iter().zip(results.to_vec()?) {
                let expected = $function(pair);
                let both = found.as_flattened().iter().zip(expected.as_flattened()).enumerate();
                for (at, (&found, &expected)) in both.filter(|(_, (one, other))| one != other) {
                    wrong.entry((at / SWEEP[1], at % SWEEP[1])).or_insert((pair, found, expected));
                }
            }
            assert!(wrong.is_empty(), "(operation, use): (inputs, found, expected) {wrong:?}");
            Ok(())
        }
    )*};
}

sweeps! {
    every_i16_wraps_when_negated: sweep_i16, negations_of_i16: i16;
    every_i8_wraps_when_negated: sweep_i8, negations_of_i8: i8;
}
