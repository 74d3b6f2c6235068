// Preloaded into a browser. Dawn, Chromium's WebGPU, opens libvk_swiftshader.so and calls it
// directly, so no layer sees its shaders. This hands it the Vulkan loader instead, with the same
// SwiftShader added to the loader's drivers. Dawn needs only vkGetInstanceProcAddr of either.
//
// It is loaded into every process of the browser, so it uses nothing but the C library.

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

constexpr const char* swiftshader = "libvk_swiftshader.so";

bool is_in_loader(const void* code) {
  Dl_info info{};
  return dladdr(code, &info) != 0 && std::strstr(info.dli_fname, "/libvulkan.so") != nullptr;
}

// The loader reads only the first of these that is set.
const char* driver_variable() {
  if (std::getenv("VK_DRIVER_FILES")) {
    return "VK_DRIVER_FILES";
  }
  return std::getenv("VK_ICD_FILENAMES") ? "VK_ICD_FILENAMES" : "VK_ADD_DRIVER_FILES";
}

// Chromium takes no CPU driver but SwiftShader, whose manifest lies beside the library.
void add_driver(const char* folder, int folder_length) {
  const char* variable = driver_variable();
  const char* others = std::getenv(variable);
  char* list = nullptr;
  if (asprintf(&list, "%.*svk_swiftshader_icd.json%s%s", folder_length, folder, others ? ":" : "",
               others ? others : "") > 0) {
    if (!others || std::strncmp(others, list, std::strcspn(list, ":")) != 0) {
      setenv(variable, list, 1);
    }
    std::free(list);
  }
}

[[gnu::noinline]] const char* redirected(const char* file, const void* caller) {
  const char* name = file ? std::strstr(file, swiftshader) : nullptr;
  if (!name || is_in_loader(caller)) {
    return file;
  }
  add_driver(file, static_cast<int>(name - file));
  return "libvulkan.so.1";
}

}  // namespace

// It must end in a tail call, because glibc searches the RUNPATH of whoever called dlopen.
extern "C" [[gnu::visibility("default")]] void* dlopen(const char* file, int mode) noexcept {
  const auto next = reinterpret_cast<decltype(&dlopen)>(dlsym(RTLD_NEXT, "dlopen"));
  return next(redirected(file, __builtin_return_address(0)), mode);
}
