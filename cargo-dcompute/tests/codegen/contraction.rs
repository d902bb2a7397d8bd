use dcompute::prelude::*;

// PTX: fma.rn.f32
// PTX: rsqrt.approx

// SPIRV: OpExtInst %float {{.*}} Fma
// SPIRV: OpExtInst %float {{.*}} InverseSqrt
#[kernel(float = "contract")]
pub fn contraction(a: f32, #[item] y: &mut f32) {
    *y = (a * *y + 1.0).rsqrt();
}
