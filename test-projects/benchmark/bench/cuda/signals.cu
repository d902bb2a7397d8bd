// The kernels of fields/src/signals.rs in CUDA C++.

KERNEL motion(const u8* R frame, const u8* R last, u32* R least, int width) {
    int column = INDEX, row = INDEX_Y, tiles = width / 8 - 1;
    if (column >= tiles || row >= tiles) return;
    u32 best = ~0u;
    for (int shift = 0; shift < 16; shift++) {
        u32 sum = 0;
        for (int y = 0; y < 8; y++) {
            int start = (8 * row + y) * width + 8 * column, shifted = start + shift / 4 * width + shift % 4;
            for (int x = 0; x < 8; x++) sum += abs(frame[start + x] - last[shifted + x]);
        }
        best = min(best, sum);
    }
    least[row * tiles + column] = best;
}

struct alignas(16) Read {
    u32 bases[16];
};

KERNEL align(int n, int length, const u32* R gene, const Read* R reads, int* R scores) {
    int i = INDEX, row[16] = {}, best = 0;
    if (i >= n) return;
    Read read = reads[i];
    for (int at = 0; at < length; at++) {
        u32 base = gene[at];
        int diagonal = 0, left = 0;
        for (int k = 0; k < 16; k++) {
            int paired = diagonal + (base == read.bases[k] ? 2 : -1);
            diagonal = row[k];
            row[k] = left = max(max(paired, left - 1), max(row[k] - 1, 0));
            best = max(best, left);
        }
    }
    scores[i] = best;
}

KERNEL galaxy_pairs(int count, int edge_count, const int3* R own, const int3* R others, const int* R edges, u32* R counts) {
    __shared__ u32 bins[32];
    if (threadIdx.x < 32) bins[threadIdx.x] = 0;
    __syncthreads();
    int3 a = own[INDEX];
    for (int j = 0; j < count; j++) {
        int3 b = others[j];
        int dot = a.x * b.x + a.y * b.y + a.z * b.z, low = 0, high = edge_count;
        while (low < high) {
            int middle = (low + high) >> 1;
            if (edges[middle] < dot) low = middle + 1;
            else high = middle;
        }
        atomicAdd(&bins[low], 1);
    }
    __syncthreads();
    if (threadIdx.x < 32) counts[32 * blockIdx.x + threadIdx.x] = bins[threadIdx.x];
}

struct Gas {
    float density, x, y, z, energy;
};

struct GasState {
    float u, v, w, pressure, speed;
    __device__ GasState(Gas gas) : u(gas.x / gas.density), v(gas.y / gas.density), w(gas.z / gas.density) {
        float square = u * u + v * v + w * w;
        pressure = 0.4f * (gas.energy + 20.f - 0.5f * gas.density * square);
        speed = sqrtf(square) + sqrtf(1.4f * pressure / gas.density);
    }
};

struct alignas(16) Normals {
    float3 of[4];
};

KERNEL euler_flux(int n, const Gas* R cells, const uint4* R neighbours, const Normals* R all_normals, float2* R fluxes) {
    int i = INDEX;
    if (i >= n) return;
    Gas here = cells[i];
    GasState a(here);
    uint4 four = neighbours[i];
    Normals normals = all_normals[i];
    u32 others[] = {four.x, four.y, four.z, four.w};
    float mass = 0, energy = 0;
#pragma unroll
    for (int face = 0; face < 4; face++) {
        Gas there = cells[others[face]];
        GasState b(there);
        float3 m = normals.of[face];
        float damping = 0.5f * sqrtf(m.x * m.x + m.y * m.y + m.z * m.z) * fmaxf(a.speed, b.speed);
        float own = a.u * m.x + a.v * m.y + a.w * m.z, other = b.u * m.x + b.v * m.y + b.w * m.z;
        mass += damping * (there.density - here.density);
        mass -= 0.5f * (own * here.density + other * there.density);
        energy += damping * (there.energy - here.energy);
        energy -= 0.5f * (own * (here.energy + a.pressure) + other * (there.energy + b.pressure));
    }
    fluxes[i] = {mass, energy};
}

KERNEL rotary(int n, int heads, int pairs, const float2* R from, float2* R to) {
    u32 i = INDEX;
    if (i >= n) return;
    u32 token = i / (heads * pairs), pair = i % pairs;
    float sin, cos;
    sincosf(token % 64 * powf(10000.f, -float(pair) / pairs), &sin, &cos);
    float2 x = from[i];
    to[i] = {x.x * cos - x.y * sin, x.x * sin + x.y * cos};
}

__device__ float2 merge_logits(float2 a, float2 b) {
    float top = fmaxf(a.x, b.x);
    return {top, a.y * expf(a.x - top) + b.y * expf(b.x - top)};
}

KERNEL cross_entropy(const float* R logits, const u32* R labels, float* R losses, int classes) {
    __shared__ float2 partial[8];
    const float* row = logits + blockIdx.x * classes;
    float2 own = {-3.4028235e38f, 0};
    for (int i = threadIdx.x; i < classes; i += 256) own = merge_logits(own, {row[i], 1});
    for (int distance = 16; distance > 0; distance /= 2)
        own = merge_logits(own, {__shfl_xor_sync(~0u, own.x, distance), __shfl_xor_sync(~0u, own.y, distance)});
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = own;
    __syncthreads();
    if (threadIdx.x > 0) return;
    for (int warp = 1; warp < 8; warp++) own = merge_logits(own, partial[warp]);
    losses[blockIdx.x] = own.x + logf(own.y) - row[labels[blockIdx.x]];
}
