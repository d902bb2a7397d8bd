use dcompute::prelude::*;

// RUSTC: define {{.*}} @__dcompute_entry

// IR: define void @__dcompute_kernel(
// IR-SAME: ptr addrspace(1) noalias {{[^,]*}}readonly align 4
// IR-SAME: ptr addrspace(1) noalias {{[^,]*}}align 4
// IR-NOT: define

// PTX: .visible .entry saxpy(
// PTX: .reqntid 128
// PTX: ld.global.nc.b32
// PTX-NOT: fma
// PTX: mul.rn.f32
// PTX: add.rn.f32
// PTX: st.global.b32

// SPIRV: OpMemoryModel PhysicalStorageBuffer64 Vulkan
// SPIRV: OpEntryPoint GLCompute {{.*}} "saxpy"
// SPIRV: LocalSize 128 1 1
// SPIRV: SignedZeroInfNanPreserve 32
// SPIRV: OpDecorate [[PRODUCT:%[0-9]+]] NoContraction
// SPIRV: [[PRODUCT]] = OpFMul
#[kernel(block = 128)]
pub fn saxpy(a: f32, #[item] x: &f32, #[item] y: &mut f32) {
    *y += a * x;
}
