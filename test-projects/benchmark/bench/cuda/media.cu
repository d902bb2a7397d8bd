// The kernels of fields/src/media.rs in CUDA C++.

__device__ float next_uniform(u32& state) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return ((state >> 9) + 0.5f) / 8388608.f;
}

KERNEL asian_option(int n, int steps, float volatility, const u32* R seeds, float* R payoffs) {
    int i = INDEX;
    if (i >= n) return;
    u32 state = seeds[i];
    float dt = 1.f / steps, price = 100, total = 0;
    float drift = (0.05f - 0.5f * volatility * volatility) * dt, spread = volatility * sqrtf(dt);
    for (int step = 0; step < steps; step++) {
        float radius = sqrtf(-2 * logf(next_uniform(state)));
        price *= expf(drift + spread * (radius * cosf(6.2831855f * next_uniform(state))));
        total += price;
    }
    payoffs[i] = fmaxf(total * dt - 95, 0);
}

KERNEL cosine_transform(const float* R image, float* R coefficients, int width) {
    __shared__ float cosines[8][8], pixels[8][32], rows[8][32];
    u32 x = threadIdx.x, y = threadIdx.y, at = INDEX_Y * width + INDEX;
    if (x < 8) cosines[x][y] = (y == 0 ? sqrtf(0.125f) : 0.5f) * cosf(3.1415927f / 16 * ((2 * x + 1) * y));
    pixels[y][x] = image[at];
    __syncthreads();
    float along_row = 0, along_column = 0;
    for (int k = 0; k < 8; k++) along_row += cosines[k][x % 8] * pixels[y][x / 8 * 8 + k];
    rows[y][x] = along_row;
    __syncthreads();
    for (int k = 0; k < 8; k++) along_column += cosines[k][y] * rows[k][x];
    coefficients[at] = along_column;
}

KERNEL bilateral(const float* R image, float* R smooth, int width, int height, int radius) {
    int x = INDEX, y = INDEX_Y;
    if (x >= width || y >= height) return;
    float centre = image[y * width + x], sum = 0, weights = 0;
    for (int v = max(y - radius, 0); v < min(y + radius + 1, height); v++) {
        for (int u = max(x - radius, 0); u < min(x + radius + 1, width); u++) {
            float pixel = image[v * width + u], dx = u - x, dy = v - y;
            float weight = expf(-0.1f * (dx * dx + dy * dy) - 8 * (pixel - centre) * (pixel - centre));
            sum += weight * pixel;
            weights += weight;
        }
    }
    smooth[y * width + x] = sum / weights;
}

__device__ float rectangle_area(float4 r) {
    return fmaxf(r.z - r.x, 0) * fmaxf(r.w - r.y, 0);
}

KERNEL overlap(int n, int count, const float4* R objects, const float4* R anchors, float* R bests) {
    int i = INDEX;
    if (i >= n) return;
    float4 a = anchors[i];
    float best = 0;
    for (int j = 0; j < count; j++) {
        float4 b = objects[j];
        float common = rectangle_area({fmaxf(a.x, b.x), fmaxf(a.y, b.y), fminf(a.z, b.z), fminf(a.w, b.w)});
        best = fmaxf(best, common / (rectangle_area(a) + rectangle_area(b) - common));
    }
    bests[i] = best;
}

KERNEL embedding_bag(int n, const float* R table, const u32* R ids, int columns, int size, float* R means) {
    u32 i = INDEX;
    if (i >= n) return;
    u32 bag = i / columns, column = i % columns;
    const u32* own = ids + bag * size;
    float sum = 0;
    for (int k = 0; k < size; k++) sum += table[own[k] * columns + column];
    means[i] = sum / size;
}

KERNEL butterflies(int n, const u32* R from, const u32* R roots, u32* R to, int half) {
    const u32 prime = 998244353;
    u32 i = INDEX;
    if (i >= n / 2) return;
    u32 at = i / half * 2 * half + i % half;
    u32 even = from[at], odd = (unsigned long long)from[at + half] * roots[i % half] % prime;
    to[at] = (even + odd) % prime;
    to[at + half] = (even + prime - odd) % prime;
}
