#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
IN(0, float, a);
IN(1, float, b);
OUT(2, float, c);
shared float left[8][132], right[8][128];

void main() {
    int tx = int(gl_LocalInvocationID.x), ty = int(gl_LocalInvocationID.y), thread = ty * 16 + tx;
    int top = int(gl_WorkGroupID.y) * 128, start = int(gl_WorkGroupID.x) * 128;
    float sums[8][8];
    [[unroll]] for (int i = 0; i < 8; i++)
        [[unroll]] for (int j = 0; j < 8; j++) sums[i][j] = 0;
    for (int t = 0; t < n; t += 8) {
        [[unroll]] for (int part = 0; part < 4; part++) {
            int i = part * 256 + thread;
            left[i & 7][i >> 3] = a[(top + (i >> 3)) * n + t + (i & 7)];
            right[i >> 7][i & 127] = b[(t + (i >> 7)) * n + start + (i & 127)];
        }
        barrier();
        [[unroll]] for (int k = 0; k < 8; k++) {
            float column[8], row[8];
            [[unroll]] for (int i = 0; i < 8; i++) {
                column[i] = left[k][i / 4 * 64 + ty * 4 + i % 4];
                row[i] = right[k][i / 4 * 64 + tx * 4 + i % 4];
            }
            [[unroll]] for (int i = 0; i < 8; i++)
                [[unroll]] for (int j = 0; j < 8; j++) sums[i][j] += column[i] * row[j];
        }
        barrier();
    }
    [[unroll]] for (int i = 0; i < 8; i++)
        [[unroll]] for (int j = 0; j < 8; j++)
            c[(top + i / 4 * 64 + ty * 4 + i % 4) * n + start + j / 4 * 64 + tx * 4 + j % 4] = sums[i][j];
}
