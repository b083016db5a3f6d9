#include <selvage/shared_library.hpp>

#include <dlfcn.h>
#include <sched.h>

#include <selvage/errors.hpp>

namespace selvage {

SharedLibrary::SharedLibrary(const std::string& path, const std::string& file,
                             const std::string& remedy)
    : file_(file), remedy_(remedy) {
  // Under OMP_PROC_BIND, a library that brings OpenMP along binds this thread to one core.
  cpu_set_t mask;
  const bool has_mask = sched_getaffinity(0, sizeof(mask), &mask) == 0;
  handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle_ == nullptr) handle_ = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (has_mask) sched_setaffinity(0, sizeof(mask), &mask);
  if (handle_ == nullptr) {
    const std::string reason = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc's is per thread
    throw InputError("a library that this input needs cannot be loaded: " + reason + ". " + remedy +
                     ".");
  }
}

void* SharedLibrary::address(const std::string& name) const {
  void* const found = dlsym(handle_, name.c_str());
  if (found == nullptr) throw InputError(file_ + " has no function " + name + ". " + remedy_ + ".");
  return found;
}

}  // namespace selvage
