#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 256) in;
IN(0, float, logits);
OUT(1, float, shares);
shared float peaks[256], totals[256];

void main() {
    int row = int(gl_WorkGroupID.x) * n, first = int(gl_LocalInvocationID.x);
    float peak = uintBitsToFloat(0xff800000u), total = 0;
    for (int i = first; i < n; i += 256) peak = max(peak, logits[row + i]);
    peak = subgroupMax(peak);
    if (subgroupElect()) peaks[gl_SubgroupID] = peak;
    barrier();
    peak = peaks[0];
    for (int i = 1; i < gl_NumSubgroups; i++) peak = max(peak, peaks[i]);

    for (int i = first; i < n; i += 256) total += exp(logits[row + i] - peak);
    total = subgroupAdd(total);
    if (subgroupElect()) totals[gl_SubgroupID] = total;
    barrier();
    total = totals[0];
    for (int i = 1; i < gl_NumSubgroups; i++) total += totals[i];

    float scale = 1.0 / total;
    for (int i = first; i < n; i += 256) shares[row + i] = exp(logits[row + i] - peak) * scale;
}
