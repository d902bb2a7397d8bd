// The kernels of fields/src/simulations.rs in CUDA C++.

KERNEL hotspot(const float* R heat, const float* R power, float* R next, int width, int height) {
    int x = INDEX, y = INDEX_Y, i = y * width + x;
    if (x >= width || y >= height) return;
    float here = heat[i], west = x > 0 ? heat[i - 1] : here, east = x + 1 < width ? heat[i + 1] : here;
    float north = y > 0 ? heat[i - width] : here, south = y + 1 < height ? heat[i + width] : here;
    float flow = 0.1f * (west + east - 2.f * here) + 0.15f * (north + south - 2.f * here);
    next[i] = here + 0.3f * (power[i] + flow + 0.01f * (80.f - here));
}

KERNEL srad(int n, const float* R image, int width, int height, float speckle, float* R coefficients) {
    int i = INDEX;
    if (i >= n) return;
    int row = u32(i) / width, column = u32(i) % width;
    float here = image[i];
    float a = image[max(row - 1, 0) * width + column] - here, b = image[min(row + 1, height - 1) * width + column] - here;
    float c = image[row * width + max(column - 1, 0)] - here, d = image[row * width + min(column + 1, width - 1)] - here;
    float gradient = (a * a + b * b + c * c + d * d) / (here * here), laplacian = (a + b + c + d) / here;
    float base = 1.f + 0.25f * laplacian, spread = (0.5f * gradient - laplacian * laplacian / 16.f) / (base * base);
    coefficients[i] = __saturatef(1.f / (1.f + (spread - speckle) / (speckle * (1.f + speckle))));
}

struct alignas(16) Point {
    float at[8];
};

KERNEL kmeans(int n, int count, const Point* R centres, const Point* R points, float* R clusters) {
    int i = INDEX, nearest = 0;
    if (i >= n) return;
    Point point = points[i];
    float least = INFINITY;
    for (int number = 0; number < count; number++) {
        Point centre = centres[number];
        float distance = 0;
        for (int k = 0; k < 8; k++) distance += (point.at[k] - centre.at[k]) * (point.at[k] - centre.at[k]);
        if (distance < least) nearest = number, least = distance;
    }
    clusters[i] = nearest;
}

KERNEL pathfinder(const u32* R costs, u32* R totals, int width, int rows) {
    __shared__ u32 best[256];
    int own = threadIdx.x, column = INDEX;
    u32 total = costs[column];
    for (int row = 1; row < rows; row++) {
        best[own] = total;
        __syncthreads();
        total = min(total, min(best[max(own - 1, 0)], best[min(own + 1, 255)])) + costs[row * width + column];
        __syncthreads();
    }
    totals[column] = total;
}

KERNEL mri(int n, int count, const float4* R samples, const float3* R places, float2* R sums) {
    int i = INDEX;
    if (i >= n) return;
    float3 place = places[i];
    float2 sum = {0, 0};
    for (int k = 0; k < count; k++) {
        float4 sample = samples[k];
        float sine, cosine;
        sincosf(6.2831855f * (sample.x * place.x + sample.y * place.y + sample.z * place.z), &sine, &cosine);
        sum.x += sample.w * cosine, sum.y += sample.w * sine;
    }
    sums[i] = sum;
}

KERNEL coulomb(int count, const float4* R atoms, float* R potentials, int side, float cutoff) {
    int x = INDEX, y = INDEX_Y;
    if (x >= side || y >= side) return;
    float px = float(x) / side, py = float(y) / side, pz = -16.f / side, potential = 0;
    for (int k = 0; k < count; k++) {
        float4 atom = atoms[k];
        float dx = px - atom.x, dy = py - atom.y, dz = pz - atom.z, distance = sqrtf(dx * dx + dy * dy + dz * dz);
        if (distance < cutoff) potential += atom.w / distance * ((cutoff - distance) * (cutoff - distance));
    }
    potentials[y * side + x] = potential;
}

KERNEL boltzmann(const float* R from, float* R to, int width, int height) {
    const int DX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, DY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    const float WEIGHTS[9] = {16, 4, 4, 4, 4, 1, 1, 1, 1};
    int x = INDEX, y = INDEX_Y, cells = width * height;
    if (x == 0 || y == 0 || x + 1 >= width || y + 1 >= height) return;
    float flows[9], density = 0, ux = 0, uy = 0;
#pragma unroll
    for (int k = 0; k < 9; k++) {
        flows[k] = from[k * cells + (y - DY[k]) * width + x - DX[k]];
        density += flows[k], ux += DX[k] * flows[k], uy += DY[k] * flows[k];
    }
    ux /= density, uy /= density;
#pragma unroll
    for (int k = 0; k < 9; k++) {
        float along = 3.f * (DX[k] * ux + DY[k] * uy);
        float settled = WEIGHTS[k] / 36.f * density * (1.f + along + 0.5f * along * along - 1.5f * (ux * ux + uy * uy));
        to[k * cells + y * width + x] = flows[k] + 1.7f * (settled - flows[k]);
    }
}

KERNEL covariance(int rows, const float* R table, const float* R means, float* R out, int columns) {
    int j = INDEX, i = INDEX_Y;
    if (j >= columns || i > j) return;
    float sum = 0;
    for (int row = 0; row < rows; row++) sum += (table[row * columns + i] - means[i]) * (table[row * columns + j] - means[j]);
    out[i * columns + j] = sum / (rows - 1);
}

KERNEL matvec(const float* R matrix, const float* R vector, float* R out, int n) {
    int row = INDEX / 32, lane = threadIdx.x % 32;
    if (row >= n) return;
    float sum = 0;
    for (int column = lane; column < n; column += 32) sum += matrix[row * n + column] * vector[column];
    for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0u, sum, distance);
    if (lane == 0) out[row] = sum;
}

__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

KERNEL vortex(int n, int steps, const float3* R from, float3* R to) {
    int i = INDEX;
    if (i >= n) return;
    float3 p = from[i];
    for (int step = 0; step < steps; step++) {
        float3 axis = {0.25f * p.x, 0.25f * p.y, 1.f + 0.25f * p.z};
        float inverse = 1.f / sqrtf(dot(axis, axis)), sine, w;
        sincosf(0.5f * (0.5f / (1.f + dot(p, p))), &sine, &w);
        float3 b = {axis.x * inverse * sine, axis.y * inverse * sine, axis.z * inverse * sine};
        float3 cross = {b.y * p.z - b.z * p.y, b.z * p.x - b.x * p.z, b.x * p.y - b.y * p.x};
        float own = w * w - dot(b, b), along = 2.f * dot(p, b), round = 2.f * w;
        p = {p.x * own + b.x * along + cross.x * round, p.y * own + b.y * along + cross.y * round,
             p.z * own + b.z * along + cross.z * round};
    }
    to[i] = p;
}

KERNEL search(int n, const u32* R starts, const u32* R edges, const u32* R levels, u32 level, u32* R next) {
    int node = INDEX;
    if (node >= n) return;
    u32 own = levels[node];
    if (own > level)
        for (u32 edge = starts[node], end = starts[node + 1]; edge < end; edge++)
            if (levels[edges[edge]] == level) {
                own = level + 1;
                break;
            }
    next[node] = own;
}

KERNEL haversine(int n, int count, const float2* R stations, const float2* R places, float* R distances) {
    int i = INDEX;
    if (i >= n) return;
    float2 place = places[i];
    float least = INFINITY, cosine = cosf(place.x);
    for (int k = 0; k < count; k++) {
        float2 station = stations[k];
        float up = sinf(0.5f * (station.x - place.x)), across = sinf(0.5f * (station.y - place.y));
        least = fminf(least, 12742.f * asinf(sqrtf(up * up + cosine * cosf(station.x) * across * across)));
    }
    distances[i] = least;
}
