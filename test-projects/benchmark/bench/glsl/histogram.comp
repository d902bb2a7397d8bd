#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 256) in;
IN(0, uint, values);
OUT(1, uint, counts);
shared uint bins[256];

void main() {
    bins[gl_LocalInvocationID.x] = 0;
    barrier();
    for (int i = int(gl_GlobalInvocationID.x); i < n; i += int(gl_NumWorkGroups.x) * 256)
        atomicAdd(bins[values[i] % 256], 1);
    barrier();
    atomicAdd(counts[gl_LocalInvocationID.x], bins[gl_LocalInvocationID.x]);
}
