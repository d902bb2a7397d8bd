//! The operations and users of floats: all that must give the host's bits.
//!
//! Rust leaves open which NaN arithmetic makes, and which zero is the minimum of two. So users make
//! all NaNs one, and `+ 0.0` follows each minimum.

use dcompute::math;

/// `$Other` is the other type of float.
macro_rules! floats {
    ($($Float:ident $Other:ident,)*) => {$(
        crate::number!($Float, |a, b, case| [
            a,
            -a,
            a.abs(),
            a.copysign(b),
            a + b,
            a - b,
            a * b,
            a / b,
            a % b,
            a + 0.0,
            0.0 - a,
            a - a,
            a * 0.0,
            a * 1.0,
            a * 0.5,
            a / 3.0,
            a / 4.0,
            a.recip(),
            math::sqrt(a),
            math::mul_add(a, b, 1.0),
            math::mul_add(a, 0.75, b),
            math::floor(a),
            math::ceil(a),
            math::round(a),
            math::round_ties_even(a),
            math::trunc(a),
            math::fract(a),
            a.min(b) + 0.0,
            a.max(b) + 0.0,
            a.clamp(-1.0, 1.0),
            a.signum(),
            a.next_up(),
            a.next_down(),
            if a < b { a } else { b },
            if a > 0.0 { a } else { 0.0 },
            u8::from(a == b),
            u8::from(a != b),
            u8::from(a < b),
            u8::from(a <= b),
            u8::from(a > 0.0),
            u8::from(a >= 0.0),
            u8::from(!(a < b)),
            a.partial_cmp(&b).map_or(7, |order| order as i8),
            a.total_cmp(&b) as i8,
            a.classify() as u8,
            u8::from(a.is_nan()),
            u8::from(a.is_finite()),
            u8::from(a.is_infinite()),
            u8::from(a.is_normal()),
            u8::from(a.is_subnormal()),
            u8::from(a.is_sign_negative()),
            a as $Other,
            case.single,
            case.double,
            a as u8,
            a as i8,
            a as u16,
            a as i16,
            a as u32,
            a as i32,
            a as u64,
            a as i64,
            a as u128,
            a as i128,
            case.integer as u8,
            case.integer as i8,
            case.integer as u16,
            case.integer as i16,
            case.integer as u32,
            case.integer as i32,
            case.integer as u64,
            case.integer as i64,
            case.integer,
            case.integer as i128,
        ], |x, y| [
            bits!(x as f64),
            bits!(x),
            x < y,
            bits!(x.min(y) + 0.0),
            bits!(x / y),
            x as i32,
            bits!(x * y),
            bits!(x as f32),
        ]

        fn flushed(self) -> Self {
            if self.abs() <= f32::MIN_POSITIVE.into() { (0.0 as Self).copysign(self) } else { self }
        });
    )*};
}

macro_rules! bits {
    ($value:expr) => {
        match $value {
            value if value.is_nan() => u64::MAX,
            value => value.to_bits().into(),
        }
    };
}

floats!(f32 f64, f64 f32,);
