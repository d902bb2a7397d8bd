#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
IN(0, float, a);
IN(1, float, b);
OUT(2, float, c);
shared float left[256], right[256];

void main() {
    int tx = int(gl_LocalInvocationID.x), ty = int(gl_LocalInvocationID.y);
    int x = int(gl_GlobalInvocationID.x), y = int(gl_GlobalInvocationID.y);
    float sum = 0;
    for (int t = 0; t < n / 16; t++) {
        left[ty * 16 + tx] = a[y * n + t * 16 + tx];
        right[ty * 16 + tx] = b[(t * 16 + ty) * n + x];
        barrier();
        [[unroll]] for (int k = 0; k < 16; k++) sum += left[ty * 16 + k] * right[k * 16 + tx];
        barrier();
    }
    c[y * n + x] = sum;
}
