#include "devices/library.h"

#include <dlfcn.h>

namespace gauger::devices {

Library::Library(const std::vector<std::string>& names) {
  for (const auto& name : names) {
    handle_ = ::dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle_ != nullptr) {
      defect_.clear();
      return;
    }
    const std::string cause = ::dlerror();
    const bool absent = cause.starts_with(name + ": ") && cause.ends_with("No such file or directory");
    if (!absent && defect_.empty()) defect_ = cause;
  }
}

void* Library::find(const char* symbol) const { return ::dlsym(handle_, symbol); }

}  // namespace gauger::devices
