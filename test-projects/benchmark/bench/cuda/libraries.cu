// Prints the seconds that cuBLAS takes for an SGEMM of side argv[1], then those that CUB takes to sum
// argv[2] floats. Build with: nvcc -O3 -arch=sm_90 -lcublas

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cub/device/device_reduce.cuh>
#include <cublas_v2.h>
#include <vector>

#define CHECK(call) \
    if (int status = (call)) fprintf(stderr, "%s gave %d\n", #call, status), exit(1)

float* random_floats(size_t count) {
    std::vector<float> values(count);
    for (float& value : values) value = drand48();
    float* buffer;
    CHECK(cudaMalloc(&buffer, 4 * count));
    CHECK(cudaMemcpy(buffer, values.data(), 4 * count, cudaMemcpyHostToDevice));
    return buffer;
}

template <typename Call>
void print_median(Call call) {
    const int rounds = 11, batch = 10;
    cudaEvent_t start, end;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&end));
    call();
    std::vector<float> times(rounds);
    for (float& time : times) {
        CHECK(cudaEventRecord(start));
        for (int i = 0; i < batch; i++) call();
        CHECK(cudaEventRecord(end));
        CHECK(cudaEventSynchronize(end));
        CHECK(cudaEventElapsedTime(&time, start, end));
    }
    std::sort(times.begin(), times.end());
    printf("%g\n", times[rounds / 2] / batch / 1e3);
}

int main(int, char** arguments) {
    int n = atoi(arguments[1]), count = atoi(arguments[2]);
    float *a = random_floats(n * n), *b = random_floats(n * n), *c = random_floats(n * n), one = 1, zero = 0;
    cublasHandle_t blas;
    CHECK(cublasCreate(&blas));
    print_median([&] { CHECK(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c, n)); });

    float* values = random_floats(count);
    void* scratch = nullptr;
    size_t bytes = 0;
    CHECK(cub::DeviceReduce::Sum(scratch, bytes, values, c, count));
    CHECK(cudaMalloc(&scratch, bytes));
    print_median([&] { CHECK(cub::DeviceReduce::Sum(scratch, bytes, values, c, count)); });
}
