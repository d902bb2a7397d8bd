// What the twins of the crate `fields` share.

#define KERNEL extern "C" __global__ void
#define R __restrict__
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
#define INDEX_Y (blockIdx.y * blockDim.y + threadIdx.y)
typedef unsigned u32;
typedef unsigned char u8;
