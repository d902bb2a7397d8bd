//! The condition under which a launch may use a specialised module.
//!
//! A [`Guard`] is a small program in interval arithmetic. Each [`Node`] bounds an integer over all
//! threads of one launch, given that launch's sizes and arguments. For `if i < n { a[i] }`, the compiler
//! writes nodes for `i` and for `a.len() - i`, and demands that the difference be positive. It then
//! leaves the check out of the module, and the runtime evaluates the guard before each launch.
//!
//! Intervals hold true integers. A kernel's value equals one of them but for wrapping at its width, so
//! sums and products need no care. An operation that sees a value's sign or order takes a [`Node::Cast`].

use crate::Parameter;
use serde::{Deserialize, Serialize};

/// The index of an earlier node.
pub type Id = u16;

/// A number that is the same throughout a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Input {
    /// The length of the parameter at this index.
    Length(usize),
    /// The remainder by 16 of the device address of the buffer at this index.
    Misalignment(usize),
    /// An unsigned integer in the value at this index, by its offset and its size in bytes.
    Field(usize, usize, usize),
    /// The threads requested along this axis.
    Extent(usize),
    /// The blocks along this axis.
    Blocks(usize),
    /// The threads of a block along this axis.
    BlockSize(usize),
}

/// One step of a guard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Node {
    /// Any number.
    Unknown,
    /// One number.
    Constant(i64),
    /// A number of the launch.
    Input(Input),
    /// The sum.
    Add(Id, Id),
    /// The difference.
    Sub(Id, Id),
    /// The product.
    Mul(Id, Id),
    /// The quotient, rounded towards zero. The divisor is never zero.
    Div(Id, Id),
    /// The remainder of that division.
    Rem(Id, Id),
    /// The lesser.
    Min(Id, Id),
    /// The greater.
    Max(Id, Id),
    /// 2 to this power.
    Power(Id),
    /// Either of the two.
    Union(Id, Id),
    /// From the least of the first to the greatest of the second.
    Span(Id, Id),
    /// What a value of this many bits is, taken as signed if the flag is set.
    Cast(Id, u8, bool),
    /// A value of this many bits that both describe.
    Meet(Id, Id, u8),
    /// The first, where it differs from the second.
    Except(Id, Id),
    /// How often a loop can have repeated, if it does so only while a counter is at most `last`.
    Rounds {
        /// The counter at the first test.
        first: Id,
        /// What each round adds to it.
        step: Id,
        /// The greatest value that passes the test.
        last: Id,
        /// The range of its type, past which it would wrap.
        range: Id,
    },
    /// How often a loop can have repeated, if it ends once it has gone exactly this far in such steps.
    Steps(Id, Id),
    /// The second, unless the first is unknown.
    Provided(Id, Id),
}

/// The least and the greatest number. It is `None` in code that no thread of the launch reaches.
pub type Interval = Option<[i128; 2]>;

/// It holds every remainder by 2^64, and stands for any wider interval.
const UNKNOWN: [i128; 2] = [-(1 << 66), 1 << 66];

/// The range of `operation` on two intervals, if that is monotonic in each operand.
fn corners(
    [a, b]: [i128; 2],
    [c, d]: [i128; 2],
    operation: impl Fn(i128, i128) -> i128,
) -> [i128; 2] {
    let [w, x, y, z] = [operation(a, c), operation(a, d), operation(b, c), operation(b, d)];
    [w.min(x).min(y).min(z), w.max(x).max(y).max(z)]
}

impl Node {
    /// Lets `visit` read or change each operand.
    pub fn visit_operands(&mut self, visit: impl FnMut(&mut Id)) {
        use Node::*;
        match self {
            Unknown | Constant(_) | Input(_) => {}
            Power(a) | Cast(a, ..) => [a].into_iter().for_each(visit),
            Add(a, b)
            | Sub(a, b)
            | Mul(a, b)
            | Div(a, b)
            | Rem(a, b)
            | Min(a, b)
            | Max(a, b)
            | Union(a, b)
            | Span(a, b)
            | Meet(a, b, _)
            | Except(a, b)
            | Steps(a, b)
            | Provided(a, b) => [a, b].into_iter().for_each(visit),
            Rounds { first, step, last, range } => {
                [first, step, last, range].into_iter().for_each(visit)
            }
        }
    }

    /// Takes the intervals of the earlier nodes. `launch` gives nothing for an input that it lacks.
    pub fn evaluate(self, earlier: &[Interval], launch: impl Fn(Input) -> Option<u64>) -> Interval {
        let of = |id: Id| earlier.get(usize::from(id)).copied().unwrap_or(Some(UNKNOWN));
        let [low, high] = match self {
            Self::Unknown => UNKNOWN,
            Self::Constant(number) => [number.into(); 2],
            Self::Input(input) => launch(input).map_or(UNKNOWN, |number| [number.into(); 2]),
            Self::Add(a, b) => [of(a)?[0] + of(b)?[0], of(a)?[1] + of(b)?[1]],
            Self::Sub(a, b) => [of(a)?[0] - of(b)?[1], of(a)?[1] - of(b)?[0]],
            Self::Mul(a, b) => corners(of(a)?, of(b)?, i128::saturating_mul),
            Self::Div(a, b) => match (of(a)?, of(b)?) {
                (dividend, [low @ (0..), high]) => {
                    corners(dividend, [low.max(1), high.max(1)], |a, b| a / b)
                }
                _ => UNKNOWN,
            },
            Self::Rem(a, b) => match (of(a)?, of(b)?) {
                ([a @ (0..), b], [c @ (1..), d]) if c == d && a / c == b / c => [a % c, b % c],
                ([(0..), most], [(0..), divisor]) => [0, most.min(divisor - 1)],
                _ => UNKNOWN,
            },
            Self::Min(a, b) => corners(of(a)?, of(b)?, i128::min),
            Self::Max(a, b) => corners(of(a)?, of(b)?, i128::max),
            Self::Power(a) => match of(a)? {
                [low @ (0..), high @ ..64] => [1 << low, 1 << high],
                _ => UNKNOWN,
            },
            Self::Union(a, b) => match (of(a), of(b)) {
                (Some([a, b]), Some([c, d])) => [a.min(c), b.max(d)],
                (one, other) => one.or(other)?,
            },
            Self::Span(a, b) => [of(a)?[0], of(b)?[1]],
            Self::Cast(a, bits, is_signed) => {
                let ([low, high], bits) = (of(a)?, bits.min(64));
                let least = if is_signed { -(1 << bits) / 2 } else { 0 };
                let [first, last] = [low, high].map(|end| (end - least) >> bits << bits);
                if first == last {
                    [low - first, high - first]
                } else {
                    [least, least + (1 << bits) - 1]
                }
            }
            Self::Meet(a, b, bits) => match (of(a)?, of(b)?) {
                // Within so short a range, numbers that are equal but for wrapping are equal.
                ([a, b], [c, d]) if b.max(d) - a.min(c) < 1 << bits.min(64) => [a.max(c), b.min(d)],
                ([a, b], [c, d]) => {
                    if b - a <= d - c {
                        [a, b]
                    } else {
                        [c, d]
                    }
                }
            },
            Self::Except(a, b) => match (of(a)?, of(b)?) {
                ([a, b], [c, d]) if c == d => [a + i128::from(a == c), b - i128::from(b == c)],
                (whole, _) => whole,
            },
            Self::Rounds { first, step, last, range } => {
                match (of(first)?, of(step)?, of(last), of(range)?) {
                    (_, _, None, _) => [0, 0],
                    ([first, _], [least @ (1..), most], Some([_, last]), [_, limit])
                        if last + most <= limit =>
                    {
                        [0, (last - first + least).max(0) / least]
                    }
                    _ => UNKNOWN,
                }
            }
            Self::Steps(distance, step) => match (of(distance)?, of(step)?) {
                ([(0..), most], [1, 1]) => [0, most],
                ([a @ (0..), b], [c @ (1..), d]) if a == b && c == d && a % c == 0 => [0, a / c],
                _ => UNKNOWN,
            },
            Self::Provided(condition, then) => {
                if of(condition)? == UNKNOWN {
                    UNKNOWN
                } else {
                    of(then)?
                }
            }
        };
        let is_bounded = UNKNOWN[0] < low && high < UNKNOWN[1];
        (low <= high).then_some(if is_bounded { [low, high] } else { UNKNOWN })
    }
}

/// What a specialised module assumes of its launches.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Guard {
    /// The program.
    pub nodes: Vec<Node>,
    /// Each node that must lie within limits, with the least and the greatest number that it may be.
    pub demands: Vec<(Id, i64, i64)>,
    /// Each node that must be one number, whose [`Reciprocal`] the module takes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub divisors: Vec<Id>,
}

/// What turns a division into a product, by Granlund and Montgomery's method: the quotient of a `u32` called
/// `n` is `((n * factor >> 32) + n) >> shift`, computed without overflow.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Reciprocal {
    /// The low 32 bits of the 33-bit multiplier.
    pub factor: u32,
    /// The divisor's logarithm, rounded up.
    pub shift: u32,
}

impl Reciprocal {
    /// A greater divisor would need a shift by 32.
    pub const MAX_DIVISOR: u32 = 1 << 31;

    fn of(divisor: i128) -> Option<Self> {
        let divisor =
            (1..=Self::MAX_DIVISOR.into()).contains(&divisor).then_some(divisor as u64)?;
        let shift = divisor.next_power_of_two().ilog2();
        Some(Self { factor: ((1 << (32 + shift)) / divisor + 1) as u32, shift })
    }
}

impl Guard {
    /// The numbers of a launch that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        self.nodes
            .iter()
            .filter_map(|node| if let Node::Input(it) = *node { Some(it) } else { None })
    }

    /// The parameter that the module takes after the kernel's own: an array of its divisors' reciprocals.
    pub fn parameter(&self) -> Option<Parameter> {
        Parameter::array::<Reciprocal>("reciprocals", self.divisors.len())
    }

    /// If the module may serve the launch whose numbers `launch` gives, the value of [`Self::parameter`].
    pub fn admit(&self, launch: impl Fn(Input) -> Option<u64>) -> Option<Vec<Reciprocal>> {
        let mut intervals = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            intervals.push(node.evaluate(&intervals, &launch));
        }
        for &(id, least, most) in &self.demands {
            let is_within =
                |[low, high]: [i128; 2]| i128::from(least) <= low && high <= i128::from(most);
            intervals.get(usize::from(id))?.is_none_or(is_within).then_some(())?;
        }
        let reciprocal = |&id: &Id| {
            // Any number will do for a division that no thread reaches.
            let [low, high] = intervals.get(usize::from(id))?.unwrap_or([1, 1]);
            Reciprocal::of(low).filter(|_| low == high)
        };
        self.divisors.iter().map(reciprocal).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::{Node::*, *};

    /// Whether `value` equals a number of `interval`, but for wrapping at 4 bits.
    fn holds(interval: Interval, value: i128) -> bool {
        interval.is_some_and(|[low, high]| low + (value - low).rem_euclid(16) <= high)
    }

    /// Some intervals around the ranges of the 4-bit types.
    fn intervals() -> impl Iterator<Item = [i128; 2]> + Clone {
        (-18..20).step_by(3).flat_map(|low| [0, 1, 4, 13, 17].map(|width| [low, low + width]))
    }

    #[test]
    fn each_operation_holds_all_results_of_its_operands() {
        type Operation = fn(i128, i128) -> Option<i128>;
        let operations: [(Node, Operation); 10] = [
            (Add(0, 1), |a, b| Some(a + b)),
            (Sub(0, 1), |a, b| Some(a - b)),
            (Mul(0, 1), |a, b| Some(a * b)),
            (Div(0, 1), i128::checked_div),
            (Rem(0, 1), i128::checked_rem),
            (Min(0, 1), |a, b| Some(a.min(b))),
            (Max(0, 1), |a, b| Some(a.max(b))),
            (Union(0, 1), |_, b| Some(b)),
            (Meet(0, 1, 4), |a, b| ((a - b) % 16 == 0).then_some(a)),
            (Except(0, 1), |a, b| ((a - b) % 16 != 0).then_some(a)),
        ];
        for (one, other) in intervals().flat_map(|one| intervals().map(move |other| (one, other))) {
            for (node, operation) in operations {
                let found = node.evaluate(&[Some(one), Some(other)], |_| None);
                let pairs =
                    (one[0]..=one[1]).flat_map(|a| (other[0]..=other[1]).map(move |b| (a, b)));
                let mut results = pairs.filter_map(|(a, b)| operation(a, b));
                assert!(results.all(|it| holds(found, it)), "{node:?} of {one:?} and {other:?}");
            }
        }
    }

    #[test]
    fn a_cast_holds_the_very_numbers_of_its_type() {
        for (interval, least) in intervals().flat_map(|it| [(it, 0), (it, -8)]) {
            let [low, high] = Cast(0, 4, least < 0).evaluate(&[Some(interval)], |_| None).unwrap();
            let mut numbers =
                (interval[0]..=interval[1]).map(|it| (it - least).rem_euclid(16) + least);
            assert!(
                least <= low && high < least + 16 && numbers.all(|it| (low..=high).contains(&it))
            );
        }
    }

    #[test]
    fn no_loop_outlasts_its_bound() {
        for [first, step, last] in (0..4096).map(|bits| [bits >> 8, bits >> 4 & 15, bits & 15]) {
            let counter = (0..100).map(|round| (first + round * step) % 16);
            let earlier = [[first; 2], [step; 2], [last; 2], [0, 15], [last - first; 2]].map(Some);
            let most = |node: Node| node.evaluate(&earlier, |_| None).unwrap()[1] as u128;
            let rounds = counter.clone().take_while(|&it| it <= last).count() as u128;
            assert!(rounds <= most(Rounds { first: 0, step: 1, last: 2, range: 3 }));
            assert!(counter.take_while(|&it| it != last).count() as u128 <= most(Steps(4, 1)));
        }
    }

    #[test]
    fn a_damaged_guard_admits_no_launch() {
        let guard = |nodes, demands, divisors| Guard { nodes, demands, divisors }.admit(|_| None);
        assert!(guard(vec![Add(5, 6)], vec![(0, 0, 9)], vec![]).is_none());
        assert!(guard(vec![], vec![(0, 0, 9)], vec![]).is_none());
        assert!(guard(vec![], vec![], vec![0]).is_none());
    }

    #[test]
    fn a_divisor_must_be_one_number_that_has_a_reciprocal() {
        let nodes =
            vec![Constant(3), Constant(4), Span(0, 1), Constant(0), Constant((1 << 31) + 1)];
        let admits = |id| {
            Guard { nodes: nodes.clone(), demands: vec![], divisors: vec![id] }
                .admit(|_| None)
                .is_some()
        };
        assert_eq!([0, 1, 2, 3, 4].map(admits), [true, true, false, false, false]);
    }

    #[test]
    fn a_reciprocal_divides_exactly_on_both_sides_of_the_last_multiple() {
        let near_powers =
            (1..=31).flat_map(|log| (0..40).map(move |less| (1u64 << log).saturating_sub(less)));
        let after_powers = (1..31).flat_map(|log| (1..40).map(move |more| (1 << log) + more));
        for divisor in (1..5000).chain(near_powers).chain(after_powers).filter(|&it| it > 0) {
            let Reciprocal { factor, shift } = Reciprocal::of(divisor.into()).unwrap();
            let last = u64::from(u32::MAX) / divisor * divisor;
            for n in [0, divisor - 1, divisor, last - 1, last, u32::MAX.into()] {
                assert_eq!(
                    (((n * u64::from(factor)) >> 32) + n) >> shift,
                    n / divisor,
                    "{n} / {divisor}"
                );
            }
        }
    }
}
