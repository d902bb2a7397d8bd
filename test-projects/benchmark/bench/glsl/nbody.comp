#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 256) in;
IN(0, vec4, bodies);
OUT(1, float, pulls);

void main() {
    int i = int(gl_GlobalInvocationID.x);
    if (i >= n) return;
    vec3 me = bodies[i].xyz, sum = vec3(0);
    for (int j = 0; j < n; j++) {
        vec4 other = bodies[j];
        vec3 gap = other.xyz - me;
        float r = inversesqrt(dot(gap, gap) + 0.01);
        sum += gap * (other.w * r * r * r);
    }
    pulls[i] = sum.x + sum.y + sum.z;
}
