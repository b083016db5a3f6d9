#include "scheduler/executor/fiber.hpp"

#include <cxxabi.h>
#include <sys/mman.h>
#include <boost/context/protected_fixedsize_stack.hpp>

#include <stdexcept>
#include <utility>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

// Boost's own fiber class tells the sanitizers nothing, unless the library is built for each. So
// this uses the two calls beneath it.
namespace selvage {
namespace {

using boost::context::detail::jump_fcontext;

boost::context::stack_context guarded_stack() {
  try {
    const auto stack = boost::context::protected_fixedsize_stack(Fiber::stack_bytes).allocate();
    // With large pages, each task that waits would hold 2 MiB.
    madvise(static_cast<char*>(stack.sp) - stack.size, stack.size, MADV_NOHUGEPAGE);
    return stack;
  } catch (const std::bad_alloc&) {
    throw std::runtime_error(
        "there is no room for another stack. Let fewer tasks wait at once, or raise ulimit -v.");
  }
}

}  // namespace

Fiber::Fiber(std::function<void()> body)
    : body_(std::move(body)),
      stack_(guarded_stack()),
      inside_(boost::context::detail::make_fcontext(stack_.sp, stack_bytes, enter)),
      own_{nullptr, static_cast<const char*>(stack_.sp) - stack_bytes, stack_bytes} {
#ifdef __SANITIZE_THREAD__
  own_.fiber = __tsan_create_fiber(0);
#endif
}

Fiber::~Fiber() {
#ifdef __SANITIZE_THREAD__
  __tsan_destroy_fiber(own_.fiber);
#endif
#ifdef __SANITIZE_ADDRESS__
  __asan_unpoison_memory_region(own_.bottom, own_.bytes);
#endif
  boost::context::protected_fixedsize_stack().deallocate(stack_);
}

void Fiber::enter(boost::context::detail::transfer_t from) {
  Fiber& fiber = *static_cast<Fiber*>(from.data);
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(nullptr, &fiber.outer_.bottom, &fiber.outer_.bytes);
#endif
  fiber.outside_ = from.fctx;
  while (true) {
    fiber.is_midway_ = true;
    fiber.body_();
    fiber.is_midway_ = false;
    fiber.suspend();
  }
}

/// A body may leave from a catch block, or from a destructor while an exception passes.
void Fiber::swap_exceptions() {
  std::swap(*reinterpret_cast<Exceptions*>(abi::__cxa_get_globals()), exceptions_);
}

bool Fiber::resume() {
  swap_exceptions();
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_start_switch_fiber(&outer_.fiber, own_.bottom, own_.bytes);
#endif
#ifdef __SANITIZE_THREAD__
  outer_.fiber = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(own_.fiber, 0);
#endif
  inside_ = jump_fcontext(inside_, this).fctx;
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(outer_.fiber, nullptr, nullptr);
#endif
  swap_exceptions();
  return !is_midway_;
}

void Fiber::suspend() {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_start_switch_fiber(&own_.fiber, outer_.bottom, outer_.bytes);
#endif
#ifdef __SANITIZE_THREAD__
  __tsan_switch_to_fiber(outer_.fiber, 0);
#endif
  outside_ = jump_fcontext(outside_, nullptr).fctx;
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(own_.fiber, &outer_.bottom, &outer_.bytes);
#endif
}

std::size_t Fiber::used_bytes() const {
  return reinterpret_cast<std::uintptr_t>(stack_.sp) -
         reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
}

}  // namespace selvage
