// The other seven kernels in CUDA C++. Build with: nvcc -O3 -arch=sm_90 -ptx

#define KERNEL extern "C" __global__ void

template <typename Combine>
__device__ float over_block(float value, float* partial, Combine combine) {
    for (int distance = 16; distance > 0; distance /= 2)
        value = combine(value, __shfl_xor_sync(~0u, value, distance));
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
    __syncthreads();
    value = partial[0];
    for (int warp = 1; warp < 8; warp++) value = combine(value, partial[warp]);
    return value;
}

struct Plus {
    __device__ float operator()(float a, float b) const { return a + b; }
};

struct Greater {
    __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

KERNEL reduce(const float* __restrict__ values, float* __restrict__ sums, int n) {
    __shared__ float partial[8];
    float sum = 0;
    for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) sum += values[i];
    sum = over_block(sum, partial, Plus());
    if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

KERNEL histogram(const unsigned* __restrict__ values, unsigned* __restrict__ counts, int n) {
    __shared__ unsigned bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256)
        atomicAdd(&bins[values[i] % 256], 1);
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
}

KERNEL transpose(const float* __restrict__ from, float* __restrict__ to, int n) {
    __shared__ float tile[32][33];
    int tx = threadIdx.x, ty = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;
    for (int j = 0; j < 32; j += 8) tile[ty + j][tx] = from[(top + ty + j) * n + left + tx];
    __syncthreads();
    for (int j = 0; j < 32; j += 8) to[(left + ty + j) * n + top + tx] = tile[tx][ty + j];
}

extern "C" __global__ void __launch_bounds__(256)
sgemm(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int n) {
    __shared__ float left[8][132], right[8][128];
    int tx = threadIdx.x, ty = threadIdx.y, thread = ty * 16 + tx;
    int top = blockIdx.y * 128, start = blockIdx.x * 128;
    float sums[8][8] = {};
    for (int t = 0; t < n; t += 8) {
#pragma unroll
        for (int part = 0; part < 4; part++) {
            int i = part * 256 + thread;
            left[i % 8][i / 8] = a[(top + i / 8) * n + t + i % 8];
            right[i / 128][i % 128] = b[(t + i / 128) * n + start + i % 128];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 8; k++) {
            float column[8], row[8];
#pragma unroll
            for (int i = 0; i < 8; i++) {
                column[i] = left[k][i / 4 * 64 + ty * 4 + i % 4];
                row[i] = right[k][i / 4 * 64 + tx * 4 + i % 4];
            }
#pragma unroll
            for (int i = 0; i < 8; i++)
#pragma unroll
                for (int j = 0; j < 8; j++) sums[i][j] += column[i] * row[j];
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < 8; i++)
#pragma unroll
        for (int j = 0; j < 8; j++)
            c[(top + i / 4 * 64 + ty * 4 + i % 4) * n + start + j / 4 * 64 + tx * 4 + j % 4] = sums[i][j];
}

KERNEL softmax(const float* __restrict__ logits, float* __restrict__ out, int n) {
    __shared__ float peaks[8], totals[8];
    int row = blockIdx.x * n;
    float peak = -INFINITY, total = 0;
    for (int i = threadIdx.x; i < n; i += 256) peak = fmaxf(peak, logits[row + i]);
    peak = over_block(peak, peaks, Greater());
    for (int i = threadIdx.x; i < n; i += 256) total += expf(logits[row + i] - peak);
    float scale = 1.f / over_block(total, totals, Plus());
    for (int i = threadIdx.x; i < n; i += 256) out[row + i] = expf(logits[row + i] - peak) * scale;
}

KERNEL spmv(const int* __restrict__ starts, const int* __restrict__ columns,
            const float* __restrict__ values, const float* __restrict__ x, float* __restrict__ y, int n) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n) return;
    float sum = 0;
    for (int i = starts[row], end = starts[row + 1]; i < end; i++) sum += values[i] * x[columns[i]];
    y[row] = sum;
}

__device__ unsigned rotate(unsigned x, int by) { return __funnelshift_r(x, x, by); }

KERNEL sha256(const unsigned* __restrict__ messages, unsigned* __restrict__ digests, int n) {
    constexpr unsigned K[64] = {
        0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
        0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
        0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
        0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
        0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
        0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
        0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
        0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
    };
    int message = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned state[8] = {
        0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
    };
    for (int block = 0; block < n; block++) {
        unsigned w[64];
#pragma unroll
        for (int i = 0; i < 16; i++) w[i] = messages[(message * n + block) * 16 + i];
#pragma unroll
        for (int i = 16; i < 64; i++) {
            unsigned s0 = rotate(w[i - 15], 7) ^ rotate(w[i - 15], 18) ^ w[i - 15] >> 3;
            unsigned s1 = rotate(w[i - 2], 17) ^ rotate(w[i - 2], 19) ^ w[i - 2] >> 10;
            w[i] = w[i - 16] + s0 + w[i - 7] + s1;
        }
        unsigned a = state[0], b = state[1], c = state[2], d = state[3];
        unsigned e = state[4], f = state[5], g = state[6], h = state[7];
#pragma unroll
        for (int i = 0; i < 64; i++) {
            unsigned t1 = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + (e & f ^ ~e & g) + K[i] + w[i];
            unsigned t2 = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + (a & b ^ a & c ^ b & c);
            h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
        }
        state[0] += a, state[1] += b, state[2] += c, state[3] += d;
        state[4] += e, state[5] += f, state[6] += g, state[7] += h;
    }
#pragma unroll
    for (int i = 0; i < 8; i++) digests[message * 8 + i] = state[i];
}
