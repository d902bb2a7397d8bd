// A CUDA driver with two devices. Device 0 is too old. Device 1 is as on Windows: the host must not
// touch managed memory while a kernel runs. It has room for 16 MiB in one allocation.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { COMPUTE_CAPABILITY_MAJOR = 75, COMPUTE_CAPABILITY_MINOR = 76, CONCURRENT_MANAGED_ACCESS = 89 };
enum { OUT_OF_MEMORY = 2, NOT_SUPPORTED = 801 };

int cuGetErrorName(int error, const char **name) { return *name = "CUDA_ERROR_NOT_SUPPORTED", 0; }
int cuGetErrorString(int error, const char **text) { return *text = "operation not supported", 0; }
int cuDeviceGetCount(int *count) { return *count = 2, 0; }
int cuDeviceGet(int *device, int ordinal) { return *device = ordinal, 0; }
int cuDeviceGetName(char *name, int room, int device) { return strcpy(name, device ? "New" : "Old"), 0; }
int cuMemFreeHost(void *start) { return free(start), 0; }
int cuMemFree_v2(void *start) { return free(start), 0; }
int cuMemAlloc_v2(void **start, size_t bytes) { return bytes > 16 << 20 ? OUT_OF_MEMORY : !(*start = malloc(bytes)); }
int cuMemHostAlloc(void **start, size_t bytes, unsigned flags) { return cuMemAlloc_v2(start, bytes); }
int cuMemsetD8Async(void *start, uint8_t byte, size_t count, void *stream) { return memset(start, byte, count), 0; }
int cuMemcpyDtoHAsync_v2(void *to, void *from, size_t bytes, void *stream) { return memcpy(to, from, bytes), 0; }

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    switch (attribute) {
    case COMPUTE_CAPABILITY_MAJOR: return *value = device ? 8 : 6, 0;
    case COMPUTE_CAPABILITY_MINOR:
    case CONCURRENT_MANAGED_ACCESS: return *value = 0, 0;
    default: return *value = 1024, 0;
    }
}

#define SUCCEEDS(name) int name() { return 0; }
SUCCEEDS(cuInit) SUCCEEDS(cuDeviceTotalMem_v2) SUCCEEDS(cuCtxGetCurrent) SUCCEEDS(cuCtxSetCurrent)
SUCCEEDS(cuDevicePrimaryCtxRetain) SUCCEEDS(cuDevicePrimaryCtxRelease_v2)
SUCCEEDS(cuStreamCreate) SUCCEEDS(cuStreamDestroy_v2) SUCCEEDS(cuStreamSynchronize)

#define FAILS(name) int name() { return NOT_SUPPORTED; }
FAILS(cuStreamWaitEvent) FAILS(cuEventCreate) FAILS(cuEventRecord) FAILS(cuEventQuery)
FAILS(cuEventSynchronize) FAILS(cuEventElapsedTime) FAILS(cuEventDestroy_v2)
FAILS(cuMemAllocManaged) FAILS(cuMemsetD32Async) FAILS(cuMemcpyHtoDAsync_v2) FAILS(cuMemcpyAsync)
FAILS(cuMemcpy3DAsync_v2) FAILS(cuArray3DCreate_v2) FAILS(cuArrayDestroy)
FAILS(cuTexObjectCreate) FAILS(cuTexObjectDestroy) FAILS(cuSurfObjectCreate) FAILS(cuSurfObjectDestroy)
FAILS(cuModuleLoadData) FAILS(cuModuleUnload) FAILS(cuModuleGetFunction) FAILS(cuModuleGetGlobal_v2)
FAILS(cuLaunchKernel)
