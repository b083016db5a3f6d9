#pragma once

#include <string>

namespace selvage {

/// A library that is loaded while the program runs, and stays. Were they linked, OpenBLAS would
/// start its threads and cuBLAS would map its kernels in every run, whatever the component.
class SharedLibrary {
 public:
  /// Tries the `path` at which the build found it, and then lets the loader look for `file`.
  /// Throws an `InputError` that ends with `remedy` if neither is there.
  SharedLibrary(const std::string& path, const std::string& file, const std::string& remedy);

  template <class Function>
  Function* function(const std::string& name) const {
    return reinterpret_cast<Function*>(address(name));
  }

 private:
  void* address(const std::string& name) const;

  std::string file_;
  std::string remedy_;
  void* handle_;
};

}  // namespace selvage
