// A mock of the CUDA driver, with the signatures of cuda.h. It adds what a workload does to the scenario
// node.yaml, which is beside it. A file named `full` there leaves no room for more than 256 MiB.
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>

namespace {

constexpr int kInvalidValue = 1;
constexpr int kOutOfMemory = 2;

int context, module, function;

std::filesystem::path beside_us(const char* name) {
  Dl_info info{};
  ::dladdr(&context, &info);
  return std::filesystem::path(info.dli_fname).replace_filename(name);
}

// Looked at while the workload is still root.
const int scenario = ::open(beside_us("node.yaml").c_str(), O_WRONLY | O_APPEND);
const bool full = std::filesystem::exists(beside_us("full"));

int give(void** result, void* handle, bool valid) {
  *result = handle;
  return valid ? 0 : kInvalidValue;
}

}  // namespace

extern "C" {

int cuGetErrorName(int code, const char** name) {
  *name = code == kOutOfMemory ? "CUDA_ERROR_OUT_OF_MEMORY" : "CUDA_ERROR_INVALID_VALUE";
  return 0;
}

int cuInit(unsigned flags) { return flags == 0 ? 0 : kInvalidValue; }
int cuDeviceGet(int* device, int ordinal) { return *device = 7, ordinal == 0 ? 0 : kInvalidValue; }
int cuDevicePrimaryCtxRetain(void** result, int device) { return give(result, &context, device == 7); }
int cuCtxSetCurrent(void* handle) { return handle == &context ? 0 : kInvalidValue; }
int cuCtxSynchronize() { return 0; }
int cuModuleLoadData(void** result, const char* ptx) { return give(result, &module, std::strstr(ptx, ".entry spin")); }

int cuModuleGetFunction(void** result, void* handle, const char* name) {
  return give(result, &function, handle == &module && std::strcmp(name, "spin") == 0);
}

int cuMemAlloc_v2(unsigned long long* address, std::size_t bytes) {
  if (full && bytes > 256 << 20) return kOutOfMemory;
  *address = 1ULL << 40;
  ::dprintf(scenario, "  - {device: %s, pid: %d, memory: %zu}\n", std::getenv("CUDA_VISIBLE_DEVICES"), ::getpid(),
            bytes);
  return 0;
}

int cuLaunchKernel(void* handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void* stream,
                   void** parameters, void** extra) {
  if (handle != &function || stream || extra || *static_cast<unsigned long long*>(parameters[0]) != 10'000'000) {
    return kInvalidValue;
  }
  static const int written =
      ::dprintf(scenario, "  - {device: %s, pid: %d, load: 0.5}\n", std::getenv("CUDA_VISIBLE_DEVICES"), ::getpid());
  return written > 0 ? 0 : kInvalidValue;
}
}
