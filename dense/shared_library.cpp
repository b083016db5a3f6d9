#include "shared_library.hpp"

#include <dlfcn.h>

#include <selvage/errors.hpp>

namespace selvage::dense {

SharedLibrary::SharedLibrary(const std::string& path, const std::string& file,
                             const std::string& remedy)
    : file_(file), remedy_(remedy), handle_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) handle_ = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle_ == nullptr) {
    const std::string reason = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc's is per thread
    throw InputError("The dense solver cannot load a library: " + reason + ". " + remedy + ".");
  }
}

void* SharedLibrary::address(const std::string& name) const {
  void* const found = dlsym(handle_, name.c_str());
  if (found == nullptr) throw InputError(file_ + " has no function " + name + ". " + remedy_ + ".");
  return found;
}

}  // namespace selvage::dense
