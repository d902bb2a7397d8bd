//! Measures each float function against a correctly rounded one. `--nocapture` shows the errors.

use crate::setup;
use gpu::runtime::{Backend, Device, Result, Slice};
use probes::floats::*;
use pxfm::*;
use std::ops::Range;

const SAMPLES: usize = 20_000;

type Reference = fn([f64; 3]) -> f64;

/// The most ULP by which an `f32` function may be off, with strict and with contracted floats.
pub fn single_bounds(name: &str) -> [u32; 2] {
    match name {
        "sqrt" | "floor" | "ceil" | "round" | "round_ties_even" | "trunc" | "fract" => [0, 0],
        "mul_add" | "rem_euclid" | "div_euclid" => [0, 0],
        "cbrt" | "exp_m1" | "ln" | "ln_1p" | "log2" | "log10" | "hypot" => [1, 1],
        "rsqrt" => [0, 2],
        "exp" | "exp2" | "erf" | "tanh" | "cosh" => [1, 2],
        "acos" | "atan" => [1, 1],
        "sin" | "cos" | "asin" | "atan2" | "asinh" | "acosh" | "atanh" | "sinh" => [2, 2],
        "tan" | "log" => [3, 3],
        "erfc" | "powf" | "powi" => [4, 4],
        "tgamma" => [5, 5],
        "lgamma" => [6, 6],
        _ => panic!("`{name}` has no bound"),
    }
}

/// The function, the range of its first argument, and the most ULP by which it may be off in `f64`.
fn specification(name: &str) -> (Reference, Range<f64>, f64) {
    let (any, positive, unit) = (-1e4..1e4, 0.0..1e4, -1.0..1.0);
    match name {
        "sqrt" => (|[x, ..]| x.sqrt(), positive, 0.0),
        "floor" => (|[x, ..]| x.floor(), any, 0.0),
        "ceil" => (|[x, ..]| x.ceil(), any, 0.0),
        "round" => (|[x, ..]| x.round(), any, 0.0),
        "round_ties_even" => (|[x, ..]| x.round_ties_even(), any, 0.0),
        "trunc" => (|[x, ..]| x.trunc(), any, 0.0),
        "fract" => (|[x, ..]| x.fract(), any, 0.0),
        "mul_add" => (|[x, y, z]| libm::fma(x, y, z), any, 0.0),
        "rem_euclid" => (|[x, y, _]| x.rem_euclid(y), any, 0.0),
        "div_euclid" => (|[x, y, _]| x.div_euclid(y), -100.0..100.0, 0.0),
        "rsqrt" => (|[x, ..]| f_rsqrt(x), positive, 2.0),
        "cbrt" => (|[x, ..]| f_cbrt(x), any, 1.0),
        "hypot" => (|[x, y, _]| f_hypot(x, y), any, 1.0),
        "exp" => (|[x, ..]| f_exp(x), -80.0..80.0, 1.0),
        "exp2" => (|[x, ..]| f_exp2(x), -120.0..120.0, 1.0),
        "exp_m1" => (|[x, ..]| f_expm1(x), -80.0..80.0, 1.0),
        "ln" => (|[x, ..]| f_log(x), positive, 1.0),
        "ln_1p" => (|[x, ..]| f_log1p(x), positive, 1.0),
        "log2" => (|[x, ..]| f_log2(x), positive, 1.0),
        "log10" => (|[x, ..]| f_log10(x), positive, 2.0),
        "log" => (|[x, y, _]| f_log(x) / f_log(y), positive, 3.0),
        "powf" => (|[x, y, _]| f_pow(x, y), 0.0..100.0, 1.0),
        "powi" => (|[x, ..]| f_pow(x, -5.0), -100.0..100.0, 4.0),
        "sin" => (|[x, ..]| f_sin(x), -1e9..1e9, 2.0),
        "cos" => (|[x, ..]| f_cos(x), -1e9..1e9, 2.0),
        "tan" => (|[x, ..]| f_tan(x), -1e9..1e9, 1.0),
        "asin" => (|[x, ..]| f_asin(x), unit, 1.0),
        "acos" => (|[x, ..]| f_acos(x), unit, 1.0),
        "atan" => (|[x, ..]| f_atan(x), any, 1.0),
        "atan2" => (|[x, y, _]| f_atan2(x, y), any, 1.0),
        "sinh" => (|[x, ..]| f_sinh(x), -80.0..80.0, 2.0),
        "cosh" => (|[x, ..]| f_cosh(x), -80.0..80.0, 2.0),
        "tanh" => (|[x, ..]| f_tanh(x), -20.0..20.0, 2.0),
        "asinh" => (|[x, ..]| f_asinh(x), any, 2.0),
        "acosh" => (|[x, ..]| f_acosh(x), 1.0..1e4, 2.0),
        "atanh" => (|[x, ..]| f_atanh(x), unit, 2.0),
        "erf" => (|[x, ..]| f_erf(x), -6.0..6.0, 1.0),
        "erfc" => (|[x, ..]| f_erfc(x), -6.0..9.0, 4.0),
        "tgamma" => (|[x, ..]| f_tgamma(x), -20.0..30.0, 8.0),
        "lgamma" => (|[x, ..]| f_lgamma(x), positive, 4.0),
        _ => panic!("`{name}` has no reference"),
    }
}

/// Magnitudes from the whole range down to a millionth of it, and some multiples of a half.
fn arguments(range: &Range<f64>) -> Vec<[f64; 3]> {
    let mut random = fastrand::Rng::with_seed(1);
    let origin = range.start.max(0.0);
    let draw = |index: usize| {
        let x = range.start + random.f64() * (range.end - range.start);
        let x = origin + (x - origin) * 0.5f64.powi(random.i32(-10..20).max(0));
        let half = (2.0 * x).round() / 2.0;
        let x = if index.is_multiple_of(8) && half.fract() != 0.0 && range.contains(&half) {
            half
        } else {
            x
        };
        [x, 1.25 + 3.0 * random.f64(), 200.0 * random.f64() - 100.0]
    };
    (0..SAMPLES).map(draw).collect()
}

trait Measured: bytemuck::Pod + Into<f64> {
    fn nearest(x: f64) -> Self;
    fn ulp(self) -> f64;
}

macro_rules! measured {
    ($($F:ty)*) => {$(
        impl Measured for $F {
            fn nearest(x: f64) -> Self {
                x as $F
            }
            fn ulp(self) -> f64 {
                (self.abs().next_up() - self.abs()).into()
            }
        }
    )*};
}

measured!(f32 f64);

type Kernel<F> = fn(&gpu::Probes, usize, usize, &Slice<[F; 3]>, &mut Slice<F>) -> Result<()>;

/// What Vulkan allows of its approximate functions, which is more than CUDA's need: the range, the
/// most ULP, and the least result whose ULP is the unit.
fn approximation(name: &str) -> (Range<f64>, f64, f64) {
    match name {
        "sqrt" => (0.0..1e4, 4.0, 0.0),
        "exp" | "exp2" => (-10.0..10.0, 23.0, 0.0),
        "powf" => (0.0..100.0, 256.0, 0.0),
        "sin" | "cos" => (-3.0..3.0, 4096.0, 1.0),
        "tanh" | "erf" => (-5.0..5.0, 8192.0, 1.0),
        "tan" => (-1.0..1.0, 16384.0, 1.0),
        _ => (0.0..1e4, 5.0, 1.0),
    }
}

fn measure<F: Measured>(names: &[&str], kernel: Kernel<F>) -> Result<()> {
    let ((device, kernels), mut faults) = (setup()?, Vec::new());
    let cpu = Device::new(Backend::Cpu)?;
    let label = match names {
        FAST => "fast",
        CONTRACTED => "contracted",
        _ => std::any::type_name::<F>(),
    };
    for (index, name) in names.iter().enumerate() {
        let (reference, range, most) = specification(name);
        let (range, most, floor) = match names {
            FAST => approximation(name),
            // Vulkan allows its `exp2` 2 ULP more than NVIDIA's has.
            CONTRACTED => (range, f64::from(single_bounds(name)[1] + 2), 0.0),
            _ if size_of::<F>() == 4 => (range, single_bounds(name)[0].into(), 0.0),
            _ => (range, most, 0.0),
        };
        let inputs = Vec::from_iter(arguments(&range).into_iter().map(|it| it.map(F::nearest)));
        let mut out = device.zeros(SAMPLES)?;
        kernel(&kernels, SAMPLES, index, &device.upload(&inputs)?, &mut out)?;
        if !matches!(names, FAST | CONTRACTED) {
            let (cpu, mut on_cpu) = (&cpu, cpu.zeros(SAMPLES)?);
            kernel(&gpu::Probes::load(cpu)?, SAMPLES, index, &cpu.upload(&inputs)?, &mut on_cpu)?;
            let is_same = |(a, b): (F, F)| {
                a.into().to_bits() == b.into().to_bits() || a.into().is_nan() && b.into().is_nan()
            };
            let differing =
                out.to_vec()?.into_iter().zip(on_cpu.to_vec()?).position(|pair| !is_same(pair));
            faults.extend(
                differing
                    .map(|at| format!("{name}({}) differs from the CPU's", inputs[at][0].into())),
            );
        }
        let error = |(input, found): (&[F; 3], F)| {
            let (expected, found) =
                (F::nearest(reference(input.map(F::into))).into(), found.into());
            let is_same = found == expected || found.is_nan() && expected.is_nan();
            let unit = F::nearest(expected.abs().max(floor)).ulp();
            (if is_same { 0.0 } else { ((found - expected) / unit).abs() }, input[0].into())
        };
        let errors = inputs.iter().zip(out.to_vec()?).map(error);
        let (worst, at) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        println!("ULP of {label} {name} on {}: {}", device.backend(), worst.ceil());
        faults.extend(
            (worst > most || worst.is_nan()).then(|| format!("{name}({at}) is off by {worst} ULP")),
        );
    }
    assert!(faults.is_empty(), "{faults:#?}");
    Ok(())
}

macro_rules! tests {
    ($($NAMES:ident: $($kernel:ident)*;)*) => {$($(
        #[test]
        fn $kernel() -> Result<()> {
            measure($NAMES, |all, count, index, inputs, out| all.$kernel(count, index, inputs, out))
        }
    )*)*};
}

tests! {
    EXACT: exact_f32 exact_f64;
    POWERS: powers_f32 powers_f64;
    ANGLES: angles_f32 angles_f64;
    HYPERBOLIC: hyperbolic_f32 hyperbolic_f64;
    SPECIAL: special_f32 special_f64;
    FAST: fast_f32;
    CONTRACTED: contracted_f32;
}

#[test]
fn quotients_roots_and_fused_products_round_correctly() -> Result<()> {
    let ((device, kernels), mut random) = (setup()?, fastrand::Rng::with_seed(1));
    let mut draw = || {
        // Short and nearly full mantissas make ties, and close exponents make sums that cancel.
        let mantissa = [random.u32(..), random.u32(..) << random.u32(..23), !random.u32(..4)]
            [random.usize(..3)];
        let exponent = [random.u32(..256), random.u32(124..130), random.u32(..2), 255]
            [[0, 0, 0, 1, 1, 1, 1, 2, 3][random.usize(..9)]];
        f32::from_bits(u32::from(random.bool()) << 31 | exponent << 23 | mantissa & 0x7f_ffff)
    };
    let edges = [
        0.0,
        -0.0,
        1.0,
        -3.0,
        f32::INFINITY,
        f32::NEG_INFINITY,
        f32::NAN,
        f32::MAX,
        f32::MIN_POSITIVE,
        1e-45,
    ];
    let mut inputs = Vec::from_iter(
        (0..1000).map(|digits| [100, 10, 1].map(|place| edges[digits / place % 10])),
    );
    inputs.extend((0..200_000).map(|index| {
        let [x, y, z] = [draw(), draw(), draw()];
        [x, y, if index % 4 == 0 { -(x * y) } else { z }]
    }));
    let mut out = device.zeros(inputs.len())?;
    kernels.roundings(inputs.len(), &device.upload(&inputs)?, &mut out)?;
    let may_flush = !device.properties().subnormals.are_kept_in_f32;
    let flush = |x: f32| if may_flush && x.is_subnormal() { 0f32.copysign(x) } else { x };
    let results = |[x, y, z]: [f32; 3]| [x / y, x.sqrt(), libm::fmaf(x, y, z)];
    for (&[x, y, z], found) in inputs.iter().zip(out.to_vec()?) {
        let allowed = results([x, y, z]).into_iter().zip(results([x, y, z].map(flush)));
        for (found, (expected, flushed)) in found.into_iter().zip(allowed) {
            let is =
                |other: f32| found.to_bits() == other.to_bits() || found.is_nan() && other.is_nan();
            let is_same = is(expected) || is(flushed);
            assert!(is_same, "{x:e}, {y:e} and {z:e} gave {found:e}, not {expected:e}");
        }
    }
    Ok(())
}

#[test]
fn no_single_precision_function_needs_doubles() {
    let modules = [
        include_str!("../../../gpu/modules/probes.exact_f32.sm_75.ptx"),
        include_str!("../../../gpu/modules/probes.powers_f32.sm_75.ptx"),
        include_str!("../../../gpu/modules/probes.angles_f32.sm_75.ptx"),
        include_str!("../../../gpu/modules/probes.hyperbolic_f32.sm_75.ptx"),
        include_str!("../../../gpu/modules/probes.special_f32.sm_75.ptx"),
    ];
    assert!(modules.iter().all(|ptx| !ptx.contains(".f64")));
    let manifest = include_str!("../../../gpu/modules/probes.json");
    for entry in manifest.split("\"entry\"").filter(|entry| entry.contains("_f32.vulkan")) {
        assert!(!entry.contains("float64"), "{entry}");
    }
}

#[test]
fn the_ptx_has_the_hardwares_instructions() {
    macro_rules! ptx {
        ($kernel:literal) => {
            include_str!(concat!("../../../gpu/modules/probes.", $kernel, ".sm_75.ptx"))
        };
    }
    for (ptx, instructions) in [
        (ptx!("widen_halves"), "cvt.f32.f16"),
        (ptx!("narrow_to_halves"), "cvt.rn.f16.f32"),
        (ptx!("half_arithmetic_f16"), "add.rn.f16 sub.rn.f16"),
        (ptx!("count_in_halves"), "add.noftz.f16"),
        (ptx!("dots"), "dp4a.s32.s32 dp4a.u32.u32"),
        (ptx!("exact_f32"), "sqrt.rn.f32 fma.rn.f32 cvt.rmi.f32"),
        (ptx!("fast_f32"), "sqrt.approx sin.approx ex2.approx lg2.approx div.approx tanh.approx"),
        (ptx!("float_statistics"), ".add.f32"),
        (ptx!("look_up"), "ld.const"),
        (ptx!("sample_f32_2"), "tex.2d"),
        (ptx!("flip_u8_3"), "suld.b.3d sust.b.3d"),
    ] {
        instructions.split(' ').for_each(|it| assert!(ptx.contains(it), "no `{it}` in {ptx}"));
    }
}
