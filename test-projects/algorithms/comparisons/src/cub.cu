// Prints the seconds and the bytes of scratch memory that CUB takes for each job of `main.rs`, on argv[1] elements.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <vector>

#define CHECK(call) \
    if (int status = (call)) fprintf(stderr, "%s gave %d\n", #call, status), exit(1)

struct alignas(8) Body { float speed; unsigned kind; };
struct Totals { float energy; unsigned count; };
struct Energy {
    const float* masses;
    __device__ Totals operator()(Body it) const {
        return it.speed > 0.5f ? Totals{masses[it.kind] * it.speed * it.speed, 1} : Totals{};
    }
};
struct Plus {
    __device__ Totals operator()(Totals a, Totals b) const { return {a.energy + b.energy, a.count + b.count}; }
};
struct IsOdd {
    __device__ bool operator()(unsigned word) const { return word % 2; }
};

__global__ void randomize(unsigned* words, float* floats, Body* bodies) {
    size_t index = blockIdx.x * 256ull + threadIdx.x, bits = (index + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9;
    words[index] = (bits ^ bits >> 29) * 0x94d049bb133111eb >> 32;
    floats[index] = words[index] * 0x1p-32f;
    if (index % 2 == 0) bodies[index / 2] = {floats[index], words[index] % 16};
}

template <typename T>
T* allocate(size_t count) {
    T* buffer;
    CHECK(cudaMalloc(&buffer, count * sizeof(T)));
    return buffer;
}

// As `time` in `main.rs`.
template <typename Job>
void time(int batch, Job job) {
    size_t bytes = 0;
    CHECK(job(nullptr, bytes));
    char* scratch = allocate<char>(bytes);
    std::vector<double> times(7);
    for (double& time : times) {
        auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < batch; i++) CHECK(job(scratch, bytes));
        CHECK(cudaDeviceSynchronize());
        time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / batch;
    }
    std::sort(times.begin(), times.end());
    printf("%g %zu\n", times[times.size() / 2], bytes);
    CHECK(cudaFree(scratch));
}

#define TIME(batch, function, ...) \
    time(batch, [&](void* scratch, size_t& bytes) { return cub::function(scratch, bytes, __VA_ARGS__); })

int main(int, char** arguments) {
    int n = atoi(arguments[1]);
    unsigned *words = allocate<unsigned>(2ull * n), *out = allocate<unsigned>(2ull * n), *values = allocate<unsigned>(n);
    float* floats = allocate<float>(2ull * n);
    Body* bodies = allocate<Body>(n);
    randomize<<<n / 128, 256>>>(words, floats, bodies);
    using Key = unsigned long long;
    TIME(20, DeviceReduce::Sum, words, out, n);
    TIME(20, DeviceReduce::TransformReduce, bodies, (Totals*)out, n, Plus(), Energy{floats}, Totals{});
    TIME(20, DeviceScan::ExclusiveSum, words, out, n);
    TIME(20, DeviceSelect::If, words, out, values, n, IsOdd());
    TIME(20, DeviceScan::InclusiveSum, floats, (float*)out, n);
    TIME(2, DeviceRadixSort::SortKeys, words, out, n);
    for (int pairs : {n, n / 2})
        TIME(1, DeviceRadixSort::SortPairs, (Key*)words, (Key*)out, (unsigned*)floats, values, pairs);
    TIME(20, DeviceHistogram::HistogramEven, (unsigned char*)words, out, 257, 0, 256, n);
}
