// Leaks on purpose, with a thread-local block where GCC 12's leak check would crash on it.
#include <dlfcn.h>

#include <cstdint>
#include <iostream>
#include <memory>
#include <thread>
#include <vector>

namespace {

std::uintptr_t offset_in_page(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) % 4096;
}

}  // namespace

int main() {
  // On a thread of its own, so that no stale pointer stays on a stack.
  std::thread([] { [[maybe_unused]] const char* volatile lost = new char[1234]; }).join();

  void* plugin = dlopen(PLUGIN, RTLD_NOW);
  if (plugin == nullptr) return 1;
  auto* thread_local_block = reinterpret_cast<void* (*)()>(dlsym(plugin, "thread_local_block"));

  // The sanitizer hands out small blocks in order, 32 bytes apart. Fill a page with them.
  std::vector<std::unique_ptr<long>> filler;
  filler.reserve(1024);
  do filler.push_back(std::make_unique<long>());
  while (offset_in_page(filler.back().get()) != 4096 - 16 && filler.size() < 1024);
  std::cerr << "The block starts at " << offset_in_page(thread_local_block()) << ".\n";
}
