// Calls of BLAS and LAPACK.
#pragma once

#include <selvage/matrix_view.hpp>
#include <selvage/shared_library.hpp>

namespace selvage::dense {

/// Keeps OpenBLAS to the threads that call it, since tasks fill the cores.
class SerialBlas {
 public:
  explicit SerialBlas(SharedLibrary library);

  const SharedLibrary& library() const { return library_; }

  /// A build with OpenMP asks that for a count in each call, and OpenMP keeps one for each thread.
  template <class Call>
  void run(const Call& call) const {
    if (set_threads_ == nullptr) return call();
    const int before = get_threads_();
    set_threads_(1);
    call();
    set_threads_(before);
  }

 private:
  SharedLibrary library_;
  int (*get_threads_)() = nullptr;
  void (*set_threads_)(int) = nullptr;
};

/// The first call loads it. Throws an `InputError` where it is absent.
const SerialBlas& openblas();

/// A Fortran routine for `float`, `double` or `Complex`, named without its first letter. It takes
/// scalars by value, and arrays and results as pointers. Nothing checks their types.
template <class T>
class Routine {
 public:
  explicit Routine(const std::string& name) : Routine(name, name) {}
  Routine(const std::string& real_name, const std::string& complex_name)
      : function_(openblas().library().function<void()>(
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
    openblas().run([&] { reinterpret_cast<void (*)(Arguments...)>(function_)(arguments...); });
  }

  void (*function_)();
};

}  // namespace selvage::dense
