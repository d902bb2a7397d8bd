// An OpenCL loader with two devices, which differ only in that the first takes no SPIR-V.

#include <stdint.h>
#include <string.h>

enum { NAME = 0x102B, PROFILE = 0x102E, VERSION = 0x102F, EXTENSIONS = 0x1030, IL_VERSION = 0x105B };
enum { MAX_WORK_ITEM_SIZES = 0x1005, SVM_CAPABILITIES = 0x1053 };

static int give_handles(uint32_t how_many, uintptr_t *handles, uint32_t *count) {
    for (uint32_t index = 0; handles && index < how_many; index++) handles[index] = index + 1;
    if (count) *count = how_many;
    return 0;
}

int clGetPlatformIDs(uint32_t room, uintptr_t *platforms, uint32_t *count) {
    return give_handles(1, platforms, count);
}

int clGetDeviceIDs(void *platform, uint64_t kind, uint32_t room, uintptr_t *devices, uint32_t *count) {
    return give_handles(2, devices, count);
}

static const char *text(uintptr_t device, uint32_t query) {
    switch (query) {
    case NAME: return device == 1 ? "Old" : "New";
    case IL_VERSION: return device == 1 ? "" : "SPIR-V_1.0";
    case PROFILE: return "FULL_PROFILE";
    case VERSION: return "OpenCL 2.1 Mock";
    case EXTENSIONS: return "";
    default: return NULL;
    }
}

int clGetDeviceInfo(uintptr_t device, uint32_t query, size_t room, void *answer, size_t *size) {
    const char *words = text(device, query);
    const uint64_t numbers[3] = {query == SVM_CAPABILITIES ? 1 : 64, 64, 64};
    if (size) *size = words ? strlen(words) + 1 : query == MAX_WORK_ITEM_SIZES ? 24 : 8;
    if (answer) memcpy(answer, words ? words : (const char *)numbers, room);
    return 0;
}
