//! Barriers, subgroups and block-wide operations. Each expectation is worked out by one thread alone.

use core::hint::black_box;
use dcompute::prelude::*;

fn value_of(lane: usize) -> u32 {
    (lane as u32 + 3).wrapping_mul(0x9e37_79b1) >> 12
}

/// Composes two maps `x -> a * x + b`, which is associative and not commutative.
fn compose([a, b]: [u32; 2], [c, d]: [u32; 2]) -> [u32; 2] {
    [a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d)]
}

fn map_of(index: usize) -> [u32; 2] {
    [value_of(index) | 1, index as u32]
}

fn composed(indices: impl Iterator<Item = usize>) -> [u32; 2] {
    indices.map(map_of).fold([1, 0], compose)
}

/// Checks every reduction and scan, where just the lanes that `takes_part` picks have not returned.
fn check_lanes(takes_part: impl Fn(usize) -> bool) {
    let own = subgroup::lane();
    let lanes = |end: usize| (0..end).filter(|&lane| takes_part(lane));
    let values = |end| lanes(end).map(value_of);
    let (size, value) = (subgroup::size(), value_of(own));
    assert_eq!(subgroup::sum(value), values(size).sum());
    assert_eq!(subgroup::min(value as f32), values(size).min().unwrap() as f32);
    assert_eq!(subgroup::max(u64::from(value) << 30), u64::from(values(size).max().unwrap()) << 30);
    assert_eq!(subgroup::inclusive_sum(value), values(own + 1).sum());
    assert_eq!(subgroup::exclusive_sum(value), values(own).sum());
    assert!(subgroup::reduce(map_of(own), compose) == composed(lanes(size)));
    assert!(subgroup::inclusive_scan(map_of(own), compose) == composed(lanes(own + 1)));
    assert!(subgroup::exclusive_scan(map_of(own), [1, 0], compose) == composed(lanes(own)));
    assert_eq!(subgroup::broadcast_first(value), values(size).next().unwrap());
    assert!(subgroup::ballot(true) == lanes(size).map(|lane| 1 << lane).sum());
}

#[dcompute::test(block = [16, 8])]
fn whole_subgroups_reduce_and_scan() {
    check_lanes(|_| true);
}

#[dcompute::test(block = 128)]
fn lanes_that_have_returned_take_no_part() {
    let takes_part = |lane| lane % 3 != 0;
    if takes_part(subgroup::lane()) {
        check_lanes(takes_part);
    }
}

#[dcompute::test(block = 37)]
fn the_last_subgroup_may_be_short() {
    let present = subgroup::sum(1usize);
    let is_first = subgroup::lane() == 0;
    assert_eq!(block::sum(if is_first { present } else { 0 }), 37);
    assert_eq!(barrier_count(is_first), subgroup::count());
    assert_eq!(block::max(subgroup::id()), subgroup::count() - 1);
    assert_eq!(subgroup::shuffle(subgroup::lane(), present), subgroup::lane());
}

#[dcompute::test(block = 128)]
fn votes_and_shuffles() {
    let (own, size) = (subgroup::lane(), subgroup::size());
    assert!(subgroup::all(own < size) && !subgroup::all(own > 0));
    assert!(subgroup::any(own == size - 1) && !subgroup::any(own == size));
    assert!(subgroup::ballot(own % 2 == 1) == (u128::MAX / 3 * 2) & u128::MAX >> (128 - size));
    assert_eq!(subgroup::shuffle(own as u8, size - 1 - own), (size - 1 - own) as u8);
    assert_eq!(subgroup::shuffle_up(own as f64, 2), if own < 2 { own } else { own - 2 } as f64);
    assert_eq!(subgroup::shuffle_down(own, 1), (own + 1).min(size - 1));
    assert_eq!(subgroup::shuffle_down(own, usize::MAX), own);
    assert!(subgroup::shuffle_xor([own as u16; 3], 1) == [(own ^ 1).min(size - 1) as u16; 3]);
}

#[dcompute::test(block = 128)]
fn lanes_meet_again_after_loops_and_branches_of_their_own() {
    fn steps(mut number: usize) -> u32 {
        for count in 0.. {
            match number {
                1 => return count,
                _ if number.is_multiple_of(2) => number /= 2,
                _ => number = 3 * number + 1,
            }
        }
        unreachable!()
    }
    for round in 1..black_box(4) {
        let total = subgroup::sum(steps(subgroup::lane() + round));
        assert_eq!(total, (0..subgroup::size()).map(|lane| steps(lane + round)).sum());
    }
}

#[dcompute::test(block = 128)]
fn a_subgroup_barrier_shows_what_other_lanes_wrote() {
    let (cells, first) = (shared!([u32; 128]), subgroup::id() * subgroup::size());
    cells.store(first + subgroup::lane(), value_of(subgroup::lane()));
    subgroup::barrier();
    let next = (subgroup::lane() + 1) % subgroup::size();
    assert_eq!(cells.load(first + next), value_of(next));
}

#[dcompute::test(block = [10, 7])]
fn barriers_count_and_vote() {
    for limit in [0, 1, 33, 70] {
        let holds = local_index() < black_box(limit);
        assert_eq!(barrier_count(holds), limit);
        assert_eq!(barrier_any(holds), limit > 0);
        assert_eq!(barrier_all(holds), limit == 70);
    }
}

#[dcompute::test(instances(1, 17, 100, 1024), block = THREADS)]
fn blocks_reduce_and_scan<const THREADS: usize>() {
    let own = local_index();
    assert_eq!(block::sum(own), THREADS * (THREADS - 1) / 2);
    assert_eq!(block::min(5.0 - own as f32), 6.0 - THREADS as f32);
    assert_eq!(block::inclusive_sum(2u8), (2 * own + 2) as u8);
    assert!(block::reduce(map_of(own), compose) == composed(0..THREADS));
    assert!(block::exclusive_scan(map_of(own), [1, 0], compose) == composed(0..own));

    // A float sum shows the shape of the tree, and a tuple's fields stay together.
    let term = |index| 1.0 / value_of(index) as f32;
    let (sum, count) = block::inclusive_scan((term(own), 1u16), |a, b| (a.0 + b.0, a.1 + b.1));
    let mut expected = term(own);
    for size in (0..10).map(|level| 1 << level).filter(|size| own & size != 0) {
        // The subtree's leaves are carried up as in a binary counter.
        let (mut pending, first) = ([0.0; 10], own & !(2 * size - 1));
        for leaf in 0..size {
            let levels = leaf.trailing_ones() as usize;
            pending[levels] =
                pending[..levels].iter().fold(term(first + leaf), |sum, earlier| earlier + sum);
        }
        expected += pending[size.ilog2() as usize];
    }
    assert!(sum == expected && usize::from(count) == own + 1);
}

#[dcompute::test(block = 64)]
#[should_panic(expected = "needs every thread of the block")]
fn a_block_wide_sum_refuses_to_miss_a_thread() {
    if local_index() != 5 {
        block::sum(1u32);
    }
}

/// A driver may report one size of subgroup, and run another. `scripts/slow/drivers` reads what Intel's makes of it.
#[kernel(block = 64)]
pub fn subgroup_size(sizes: Global<u32>) {
    sizes.store(global_index(), 0x7700 + subgroup::size() as u32);
}

#[dcompute::test(block = 256)]
fn lanes_that_step_by_the_subgroups_size_reach_every_index() {
    let own = (subgroup::lane()..1000).step_by(subgroup::size()).sum::<usize>();
    assert_eq!(subgroup::sum(own as u32), 999 * 500);
}
