// Loads checksum.ptx through the CUDA driver, launches its kernel, and checks the result.
#include <stdio.h>
#include <stdlib.h>

typedef unsigned long long u64;

// The driver's functions, as cuda.h declares them. Only libcuda.so.1 is needed, which comes with the driver.
int cuInit(unsigned flags);
int cuDevicePrimaryCtxRetain(void **context, int device);
int cuCtxSetCurrent(void *context);
int cuModuleLoad(void **module, const char *path);
int cuModuleGetFunction(void **function, void *module, const char *name);
int cuMemAlloc_v2(u64 *address, size_t size);
int cuMemcpyHtoD_v2(u64 to, const void *from, size_t size);
int cuMemcpyDtoH_v2(void *to, u64 from, size_t size);
int cuLaunchKernel(void *function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z, unsigned threads_x,
                   unsigned threads_y, unsigned threads_z, unsigned shared_bytes, void *stream, void **arguments,
                   void **extra);

#define CHECK(call) check(call, #call)

static void check(int status, const char *call) {
    if (status != 0) {
        fprintf(stderr, "%s failed with status %d\n", call, status);
        exit(1);
    }
}

int main(void) {
    static u64 numbers[100000];
    unsigned count = sizeof numbers / sizeof *numbers;
    u64 sum = 0, expected = 0, device_numbers, device_sum;
    for (unsigned i = 0; i < count; i++) {
        numbers[i] = (u64)i * i;
        expected += numbers[i] * 0x9e3779b97f4a7c15;
    }

    void *context, *module, *kernel;
    CHECK(cuInit(0));
    CHECK(cuDevicePrimaryCtxRetain(&context, 0));
    CHECK(cuCtxSetCurrent(context));
    CHECK(cuModuleLoad(&module, "checksum.ptx"));
    CHECK(cuModuleGetFunction(&kernel, module, "checksum"));
    CHECK(cuMemAlloc_v2(&device_numbers, sizeof numbers));
    CHECK(cuMemAlloc_v2(&device_sum, sizeof sum));
    CHECK(cuMemcpyHtoD_v2(device_numbers, numbers, sizeof numbers));
    CHECK(cuMemcpyHtoD_v2(device_sum, &sum, sizeof sum));

    void *arguments[] = {&device_numbers, &count, &device_sum};
    CHECK(cuLaunchKernel(kernel, 32, 1, 1, 256, 1, 1, 0, NULL, arguments, NULL));
    CHECK(cuMemcpyDtoH_v2(&sum, device_sum, sizeof sum));
    printf("GPU %016llx, host %016llx\n", sum, expected);
    return sum != expected;
}
