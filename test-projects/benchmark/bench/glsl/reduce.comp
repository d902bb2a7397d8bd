#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 256) in;
IN(0, float, values);
OUT(1, float, sums);
shared float partial[256];

void main() {
    float sum = 0;
    for (int i = int(gl_GlobalInvocationID.x); i < n; i += int(gl_NumWorkGroups.x) * 256) sum += values[i];
    sum = subgroupAdd(sum);
    if (subgroupElect()) partial[gl_SubgroupID] = sum;
    barrier();
    sum = partial[0];
    for (int i = 1; i < gl_NumSubgroups; i++) sum += partial[i];
    if (gl_LocalInvocationID.x == 0) sums[gl_WorkGroupID.x] = sum;
}
