// Prints the seconds of each job of `runtime.rs` in CUDA C++, one to a line. It follows `baselines.cu`, whose
// saxpy it launches. Its arguments are the small and the large size in floats, and the launches of a graph.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) \
    if (int status = (call)) fprintf(stderr, "%s gave %d\n", #call, status), exit(1)

template <typename Job>
void print_median(int batch, Job job) {
    std::vector<double> times(15);
    for (double& time : times) {
        auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < batch; i++) job();
        CHECK(cudaDeviceSynchronize());
        time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / batch;
    }
    std::sort(times.begin(), times.end());
    printf("%g\n", times[times.size() / 2]);
}

int main(int, char** arguments) {
    int small = atoi(arguments[1]), large = atoi(arguments[2]), launches = atoi(arguments[3]);
    float *a, *c, value;
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK(cudaMalloc(&a, 4ull * large));
    CHECK(cudaMemset(a, 0, 4ull * large));
    CHECK(cudaMalloc(&c, 1024));
    // By default the pool gives its memory back at each wait.
    cudaMemPool_t pool;
    unsigned long long kept = ~0ull;
    CHECK(cudaDeviceGetDefaultMemPool(&pool, 0));
    CHECK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));

    for (bool zeroes : {true, false})
        print_median(200, [&] {
            float* fresh;
            CHECK(cudaMallocAsync(&fresh, 4 * small, stream));
            if (zeroes) CHECK(cudaMemsetAsync(fresh, 0, 4 * small, stream));
            saxpy<<<small / 256, 256, 0, stream>>>(a, a, fresh, small);
            CHECK(cudaFreeAsync(fresh, stream));
        });

    print_median(200, [&] {
        saxpy<<<1, 256>>>(a, a, c, 256);
        CHECK(cudaMemcpy(&value, c, 4, cudaMemcpyDeviceToHost));
    });

    std::vector<float> host(large, 1);
    print_median(1, [&] { CHECK(cudaMemcpy(a, host.data(), 4ull * large, cudaMemcpyHostToDevice)); });
    print_median(1, [&] { CHECK(cudaMemcpy(host.data(), a, 4ull * large, cudaMemcpyDeviceToHost)); });

    cudaGraph_t graph;
    cudaGraphExec_t instance;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < launches; i++) saxpy<<<1, 256, 0, stream>>>(a, a, c, 256);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiateWithFlags(&instance, graph, 0));
    print_median(50, [&] { CHECK(cudaGraphLaunch(instance, stream)); });
}
