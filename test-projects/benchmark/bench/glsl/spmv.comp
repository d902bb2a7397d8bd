#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 256) in;
IN(0, int, starts);
IN(1, int, columns);
IN(2, float, values);
IN(3, float, x);
OUT(4, float, y);

void main() {
    int row = int(gl_GlobalInvocationID.x);
    if (row >= n) return;
    float sum = 0;
    for (int i = starts[row], end = starts[row + 1]; i < end; i++) sum += values[i] * x[columns[i]];
    y[row] = sum;
}
