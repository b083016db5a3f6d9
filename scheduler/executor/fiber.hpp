#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <boost/context/stack_context.hpp>

#include <functional>

namespace selvage {

/// A function with a stack of its own, which it can leave in the middle and come back to.
class Fiber {
 public:
  /// As much as a thread has. Only the pages that are touched take memory.
  static constexpr std::size_t stack_bytes = std::size_t{8} << 20;

  /// `body` must not throw. Once it has returned, the next `resume` calls it again.
  explicit Fiber(std::function<void()> body);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  /// Returns true if the body has returned, and false if it has called `suspend`.
  bool resume();
  /// These two are for the body.
  void suspend();
  std::size_t used_bytes() const;

 private:
  /// What the C++ runtime keeps for each thread, as the Itanium ABI lays it out.
  struct Exceptions {
    void* caught = nullptr;
    unsigned uncaught = 0;
  };
  /// What the sanitizers need to follow a change of stack.
  struct SanitizerStack {
    void* fiber = nullptr;
    const void* bottom = nullptr;
    std::size_t bytes = 0;
  };

  static void enter(boost::context::detail::transfer_t from);
  void swap_exceptions();

  std::function<void()> body_;
  boost::context::stack_context stack_;
  boost::context::detail::fcontext_t inside_;
  boost::context::detail::fcontext_t outside_ = nullptr;
  bool is_midway_ = false;
  Exceptions exceptions_;
  SanitizerStack own_;
  SanitizerStack outer_;
};

}  // namespace selvage
