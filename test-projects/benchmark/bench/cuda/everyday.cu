// The kernels of fields/src/everyday.rs in CUDA C++.

__device__ float normal_cdf(float d) {
    float k = 1.f / (1.f + 0.2316419f * fabsf(d));
    float series = k * (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.8212559f + k * 1.3302744f))));
    float tail = 0.39894228f * expf(-0.5f * d * d) * series;
    return d > 0 ? 1.f - tail : tail;
}

KERNEL black_scholes(int n, float rate, float vol, const float* R spots, const float* R strikes, const float* R times,
                     float* R call, float* R put) {
    int i = INDEX;
    if (i >= n) return;
    float spot = spots[i], strike = strikes[i], years = times[i], spread = vol * sqrtf(years);
    float d1 = (logf(spot / strike) + (rate + 0.5f * vol * vol) * years) / spread;
    float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread), discounted = strike * expf(-rate * years);
    call[i] = spot * n1 - discounted * n2;
    put[i] = discounted * (1.f - n2) - spot * (1.f - n1);
}

KERNEL sin_cos(int n, int terms, const float* R xs, float* R y) {
    int i = INDEX;
    if (i >= n) return;
    float x = xs[i], sum = 0;
    for (int k = 1; k <= terms; k++) sum += sinf(k * x) * cosf(k + x);
    y[i] = sum;
}

KERNEL power(int n, int terms, const float* R xs, float* R y) {
    int i = INDEX;
    if (i >= n) return;
    float x = xs[i], sum = 0;
    for (int k = 1; k <= terms; k++) sum += powf(x, 0.3f * k);
    y[i] = sum;
}

__device__ float block_sum(float value, float* partial) {
    for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(~0u, value, distance);
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
    __syncthreads();
    value = 0;
    for (int warp = 0; warp < 8; warp++) value += partial[warp];
    return value;
}

KERNEL layernorm_gelu(const float* R x, const float* R gain, const float* R bias, float* R y, int width) {
    __shared__ float first[8], second[8];
    const float* row = x + blockIdx.x * width;
    float sum = 0, squares = 0;
    for (int i = threadIdx.x; i < width; i += 256) sum += row[i];
    float mean = block_sum(sum, first) / width;
    for (int i = threadIdx.x; i < width; i += 256) squares += (row[i] - mean) * (row[i] - mean);
    float scale = rsqrtf(block_sum(squares, second) / width + 1e-5f);
    for (int i = threadIdx.x; i < width; i += 256) {
        float v = (row[i] - mean) * scale * gain[i] + bias[i];
        y[blockIdx.x * width + i] = 0.5f * v * (1.f + tanhf(0.7978846f * (v + 0.044715f * v * v * v)));
    }
}

KERNEL softplus64(int n, int steps, const double* R xs, double* R y) {
    int i = INDEX;
    if (i >= n) return;
    double x = xs[i], v = x;
    for (int k = 0; k < steps; k++) v = log(1.0 + exp(v)) - 0.5 * x;
    y[i] = v;
}

KERNEL stencil(const float* R from, float* R to, int nx, int ny, int nz) {
    int x = INDEX, y = INDEX_Y, z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x == 0 || y == 0 || z == 0 || x >= nx - 1 || y >= ny - 1 || z >= nz - 1) return;
    int i = (z * ny + y) * nx + x;
    float around = from[i - 1] + from[i + 1] + from[i - nx] + from[i + nx] + from[i - nx * ny] + from[i + nx * ny];
    to[i] = 0.4f * from[i] + 0.1f * around;
}

KERNEL lennard_jones(int n, const float4* R places, const u32* R neighbours, int each, float cutoff2, float4* R forces) {
    int i = INDEX;
    if (i >= n) return;
    float4 me = places[i], total = {0, 0, 0, 0};
    for (int k = 0; k < each; k++) {
        float4 other = places[neighbours[k * n + i]];
        float dx = me.x - other.x, dy = me.y - other.y, dz = me.z - other.z, r2 = dx * dx + dy * dy + dz * dz + 0.5f;
        if (r2 < cutoff2) {
            float inverse2 = 1.f / r2, inverse6 = inverse2 * inverse2 * inverse2;
            float push = 24.f * inverse2 * inverse6 * (2.f * inverse6 - 1.f);
            total.x += push * dx, total.y += push * dy, total.z += push * dz;
        }
    }
    forces[i] = total;
}

KERNEL bitonic(const u32* R from, u32* R to) {
    __shared__ u32 keys[1024];
    u32 t = threadIdx.x, start = blockIdx.x * 1024;
    keys[t] = from[start + t], keys[t + 512] = from[start + t + 512];
    for (u32 size = 2; size <= 1024; size *= 2)
        for (u32 stride = size / 2; stride > 0; stride /= 2) {
            __syncthreads();
            u32 low = 2 * t - (t & (stride - 1)), a = keys[low], b = keys[low + stride];
            if ((a > b) == ((low & size) == 0)) keys[low] = b, keys[low + stride] = a;
        }
    __syncthreads();
    to[start + t] = keys[t], to[start + t + 512] = keys[t + 512];
}

struct alignas(16) Node {
    float low[3];
    u32 left;
    float high[3];
    u32 right;
};

KERNEL bvh(const Node* R nodes, float* R depth, int side) {
    int x = INDEX, y = INDEX_Y, top = 1;
    if (x >= side || y >= side) return;
    float origin[3] = {0.5f, 0.5f, -1.f}, nearest = 10.f;
    float inverse[3] = {1.f / ((x + 0.5f) / side - 0.5f), 1.f / ((y + 0.5f) / side - 0.5f), 1.f};
    u32 stack[32];
    stack[0] = 0;
    while (top > 0) {
        Node node = nodes[stack[--top]];
        float enter = 0, leave = nearest;
        for (int axis = 0; axis < 3; axis++) {
            float a = (node.low[axis] - origin[axis]) * inverse[axis], b = (node.high[axis] - origin[axis]) * inverse[axis];
            enter = fmaxf(enter, fminf(a, b)), leave = fminf(leave, fmaxf(a, b));
        }
        if (enter > leave) continue;
        if (node.left == 0) nearest = enter;
        else stack[top] = node.right, stack[top + 1] = node.left, top += 2;
    }
    depth[y * side + x] = nearest;
}

KERNEL convolve_u8(const u8* R image, u8* R out, int width, int height) {
    const int BINOMIAL[5] = {1, 4, 6, 4, 1};
    int x = INDEX, y = INDEX_Y, sum = 0;
    if (x >= width || y >= height) return;
    for (int dy = 0; dy < 5; dy++) {
        int row = min(max(y + dy - 2, 0), height - 1);
        for (int dx = 0; dx < 5; dx++) sum += BINOMIAL[dy] * BINOMIAL[dx] * image[row * width + min(max(x + dx - 2, 0), width - 1)];
    }
    out[y * width + x] = (sum + 128) >> 8;
}

KERNEL block_scan(const u32* R from, u32* R to) {
    __shared__ u32 partial[8];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    u32 value = from[INDEX];
    for (int distance = 1; distance < 32; distance *= 2) {
        u32 earlier = __shfl_up_sync(~0u, value, distance);
        if (lane >= distance) value += earlier;
    }
    if (lane == 31) partial[warp] = value;
    __syncthreads();
    for (int w = 0; w < 7; w++) value += w < warp ? partial[w] : 0;
    to[INDEX] = value;
}

KERNEL noise(int n, int octaves, const float* R x, float* R y) {
    int i = INDEX;
    if (i >= n) return;
    float place = x[i], sum = 0;
    for (int octave = 0; octave < octaves; octave++) {
        float t = place - floorf(place);
        sum = fmaf(sum, 0.5f, t * t * t * fmaf(t, fmaf(t, 6.f, -15.f), 10.f));
        place = fmaf(place, 1.25f, 0.375f);
    }
    y[i] = sum;
}
