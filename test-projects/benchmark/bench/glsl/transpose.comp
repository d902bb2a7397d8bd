#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 32, local_size_y = 8) in;
IN(0, float, from);
OUT(1, float, to);
shared float tile[32][33];

void main() {
    int tx = int(gl_LocalInvocationID.x), ty = int(gl_LocalInvocationID.y);
    int left = int(gl_WorkGroupID.x) * 32, top = int(gl_WorkGroupID.y) * 32;
    [[unroll]] for (int j = 0; j < 32; j += 8) tile[ty + j][tx] = from[(top + ty + j) * n + left + tx];
    barrier();
    [[unroll]] for (int j = 0; j < 32; j += 8) to[(left + ty + j) * n + top + tx] = tile[tx][ty + j];
}
