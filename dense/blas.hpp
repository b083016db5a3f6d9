// Calls of BLAS and LAPACK.
#pragma once

#include <selvage/matrix_view.hpp>

#include "shared_library.hpp"

namespace selvage::dense {

/// The first call loads it and confines it to the calling threads, since tasks fill the cores.
/// Throws an `InputError` where it is absent.
const SharedLibrary& openblas();

/// A Fortran routine for `float`, `double` or `Complex`, named without its first letter. It takes
/// scalars by value, and arrays and results as pointers. Nothing checks their types.
template <class T>
class Routine {
 public:
  explicit Routine(const std::string& name) : Routine(name, name) {}
  Routine(const std::string& real_name, const std::string& complex_name)
      : function_(openblas().function<void()>(
            prefix + (std::floating_point<T> ? real_name : complex_name) + '_')) {}

  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    // Fortran expects the length of each string after the rest. No routine has over four.
    constexpr std::size_t letter = 1;
    call(address(arguments)..., letter, letter, letter, letter);
  }

 private:
  static constexpr char real_prefix = std::same_as<T, float> ? 's' : 'd';
  static constexpr char prefix = std::floating_point<T> ? real_prefix : 'z';

  template <class Argument>
  static void* address(Argument& argument) {
    if constexpr (std::is_pointer_v<Argument>) {
      return const_cast<void*>(static_cast<const void*>(argument));
    } else {
      static_assert(std::same_as<Argument, int> || std::same_as<Argument, char> ||
                    std::same_as<Argument, double> || std::same_as<Argument, T>);
      return &argument;
    }
  }

  template <class... Arguments>
  void call(Arguments... arguments) const {
    reinterpret_cast<void (*)(Arguments...)>(function_)(arguments...);
  }

  void (*function_)();
};

}  // namespace selvage::dense
