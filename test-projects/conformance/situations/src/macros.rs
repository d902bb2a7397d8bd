//! Kernels that a macro writes, with its argument `1 + 1` in each place that takes an expression.

use dcompute::prelude::*;

macro_rules! doubling {
    ($(#[$attribute:meta])* with $two:expr, $minus_three:expr, $element:ty) => {
        $(#[$attribute])*
        #[kernel(block = $two * 2, instances(of_four = { $two * 2 }))]
        pub fn doubles<const N: usize>(array: [$element; $two * 2], results: Global<usize>) {
            let in_macro = core::convert::identity(matches!($two * 2, 4));
            let found = [$two * 2, block_size().x, N, array.len(), 4 * usize::from(in_macro)];
            if local_index() == 0 {
                found.into_iter().enumerate().for_each(|(index, four)| results.store(index, four));
                results.store(5, ($minus_three.pow(2) - 5) as usize);
            }
        }

        #[dcompute::test(block = $two * 2)]
        fn a_test_keeps_the_grouping() {
            assert!($two * 2 == 4 && block_size().x == 4);
            let mut seen = [0; 2];
            dcompute::println!("{} {}", { seen[0] = $two * 2; 1 }, { seen[1] = $minus_three.pow(2); 2 });
            assert!(seen[0] == 4 && seen[1] == 9);
        }
    };
}

doubling!(
    /// Every result is 4.
    with 1 + 1,
    -3i32,
    u8
);
