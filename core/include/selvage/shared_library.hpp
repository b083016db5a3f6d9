/// @file
/// Loading a library only in the runs that need it.
#pragma once

#include <string>

namespace selvage {

/// A library that is loaded at run time and never unloaded. If they were linked instead, OpenBLAS
/// would start its threads and cuBLAS would map its kernels in every run, whatever the component.
class SharedLibrary {
 public:
  /// Tries `path`, where the build found the library, and then lets the loader search for `file`.
  /// Throws an `InputError` that ends with `remedy` if both fail.
  SharedLibrary(const std::string& path, const std::string& file, const std::string& remedy);

  /// The function with this symbol name. Its type is not checked. Throws an `InputError` if the
  /// library has none.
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
