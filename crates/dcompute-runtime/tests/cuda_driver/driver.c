// A CUDA driver with two devices. Device 0 is too old. Device 1 is as on Windows: the host must not
// touch managed memory while a kernel runs. It has room for 16 MiB in one allocation. All work is done
// at once, and the only kernel is the runtime's own `fetch`.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { COMPUTE_CAPABILITY_MAJOR = 75, COMPUTE_CAPABILITY_MINOR = 76, CONCURRENT_MANAGED_ACCESS = 89 };
enum { OUT_OF_MEMORY = 2, INVALID_CONTEXT = 201, ILLEGAL_ADDRESS = 700, NOT_SUPPORTED = 801 };

int cuGetErrorName(int error, const char **name) { return *name = "CUDA_ERROR_NOT_SUPPORTED", 0; }
int cuGetErrorString(int error, const char **text) { return *text = "operation not supported", 0; }
int cuDeviceGetCount(int *count) { return *count = 2, 0; }
int cuDeviceGet(int *device, int ordinal) { return *device = ordinal, 0; }
int cuDeviceGetName(char *name, int room, int device) { return strcpy(name, device ? "New" : "Old"), 0; }
int cuMemFreeHost(void *start) { return free(start), 0; }
int cuMemFree_v2(void *start) { return free(start), 0; }
int cuMemAlloc_v2(void **start, size_t bytes) { return bytes > 16 << 20 ? OUT_OF_MEMORY : !(*start = malloc(bytes)); }
int cuMemHostAlloc(void **start, size_t bytes, unsigned flags) { return cuMemAlloc_v2(start, bytes); }
int cuMemcpyAsync(void *to, void *from, size_t bytes, void *stream) { return memcpy(to, from, bytes), 0; }
int cuDriverGetVersion(int *version) { return *version = 12000, 0; }

static _Thread_local void *current;
int cuCtxGetCurrent(void **context) { return *context = current, 0; }
int cuCtxSetCurrent(void *context) { return current = context, 0; }
int cuDevicePrimaryCtxRetain(void **context, int device) { return *context = "primary", 0; }

int cuMemsetD32Async(uint32_t *start, uint32_t word, size_t count, void *stream) {
    if (word == 0xdead) return ILLEGAL_ADDRESS;
    while (count--) *start++ = word;
    return 0;
}

int cuLaunchKernel(void *function, unsigned x, unsigned y, unsigned z, unsigned threads, unsigned height,
                   unsigned depth, unsigned shared_bytes, void *stream, void ***parameters, void *extra) {
    size_t status_size = (size_t)*parameters[2];
    memcpy(*parameters[1], *parameters[0], status_size);
    if (threads > status_size) memcpy(*parameters[4], *parameters[3], threads - status_size);
    return current ? 0 : INVALID_CONTEXT;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    switch (attribute) {
    case COMPUTE_CAPABILITY_MAJOR: return *value = device ? 8 : 6, 0;
    case COMPUTE_CAPABILITY_MINOR:
    case CONCURRENT_MANAGED_ACCESS: return *value = 0, 0;
    default: return *value = 1024, 0;
    }
}

#define SUCCEEDS(name) int name() { return 0; }
SUCCEEDS(cuInit) SUCCEEDS(cuDeviceTotalMem_v2) SUCCEEDS(cuDevicePrimaryCtxRelease_v2)
SUCCEEDS(cuStreamCreate) SUCCEEDS(cuStreamDestroy_v2) SUCCEEDS(cuStreamWaitEvent)
SUCCEEDS(cuEventCreate) SUCCEEDS(cuEventRecord) SUCCEEDS(cuEventQuery) SUCCEEDS(cuEventSynchronize)
SUCCEEDS(cuEventDestroy_v2) SUCCEEDS(cuModuleLoadData) SUCCEEDS(cuModuleUnload) SUCCEEDS(cuModuleGetFunction)

#define FAILS(name) int name() { return NOT_SUPPORTED; }
FAILS(cuEventElapsedTime) FAILS(cuMemAllocManaged) FAILS(cuModuleGetGlobal_v2)
FAILS(cuFuncGetAttribute) FAILS(cuFuncSetAttribute) FAILS(cuTensorMapEncodeTiled)
FAILS(cuMemcpy3DAsync_v2) FAILS(cuArray3DCreate_v2) FAILS(cuArrayDestroy)
FAILS(cuTexObjectCreate) FAILS(cuTexObjectDestroy) FAILS(cuSurfObjectCreate) FAILS(cuSurfObjectDestroy)
FAILS(cuGraphCreate) FAILS(cuGraphAddKernelNode) FAILS(cuGraphAddMemcpyNode) FAILS(cuGraphAddMemsetNode)
FAILS(cuGraphInstantiateWithFlags) FAILS(cuGraphLaunch) FAILS(cuGraphExecDestroy) FAILS(cuGraphDestroy)
