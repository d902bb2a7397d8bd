#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
IN(0, float, image);
IN(1, float, weights);
OUT(2, float, blurred);

void main() {
    int x = int(gl_GlobalInvocationID.x), y = int(gl_GlobalInvocationID.y);
    if (x >= n || y >= n) return;
    float sum = 0;
    [[unroll]] for (int dy = -2; dy <= 2; dy++)
        [[unroll]] for (int dx = -2; dx <= 2; dx++) {
            int row = clamp(y + dy, 0, n - 1), column = clamp(x + dx, 0, n - 1);
            sum += image[row * n + column] * weights[(dy + 2) * 5 + dx + 2];
        }
    blurred[y * n + x] = sum;
}
