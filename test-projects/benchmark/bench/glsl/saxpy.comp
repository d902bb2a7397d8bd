#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 256) in;
IN(0, float, a);
IN(1, float, b);
OUT(2, float, c);

void main() {
    int i = int(gl_GlobalInvocationID.x);
    if (i < n) c[i] = 2.0 * a[i] + b[i];
}
