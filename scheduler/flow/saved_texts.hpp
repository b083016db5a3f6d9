// Holds what flows save, until their step is written.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

namespace selvage {

/// Any thread may call it.
class SavedTexts {
 public:
  using Files = std::map<std::string, std::string>;

  /// Throws if the name could clash with another file of the run.
  void add(std::int64_t step, const std::string& name, std::string text);
  /// By the names that they get in the run's folder.
  Files take(std::int64_t step);

 private:
  std::mutex mutex_;
  std::map<std::int64_t, Files> by_step_;
};

}  // namespace selvage
